//! What the example programs share: arguments, input, and how errors are reported.

#![allow(dead_code, reason = "each program uses a part")]

pub mod count;
pub mod output;

use std::{
    env, fs,
    io::{self, Write},
    process::ExitCode,
};

use csv_series::{Error, Spec};

/// Why a program stops early.
pub enum Stop {
    Usage(String),
    Failed(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::Failed(error.into())
    }
}

pub struct Arguments(Vec<String>);

impl Arguments {
    pub fn flag(&mut self, name: &str) -> bool {
        self.0.extract_if(.., |argument| argument == name).count() > 0
    }

    pub fn option(&mut self, name: &str) -> Result<Option<String>, Stop> {
        match self.0.iter().position(|argument| argument == name) {
            Some(at) if at + 1 < self.0.len() => Ok(self.0.drain(at..at + 2).next_back()),
            Some(_) => Err(Stop::Usage(format!("{name} needs a value"))),
            None => Ok(None),
        }
    }

    /// The JSON that an option holds if it starts with `{`, or else that of the file which it names.
    pub fn json(&mut self, name: &str) -> Result<Option<String>, Stop> {
        let read = |text: String| if text.trim_start().starts_with('{') { Ok(text) } else { read_file(&text) };
        self.option(name)?.map(read).transpose()
    }

    pub fn spec(&mut self) -> Result<Spec, Stop> {
        Ok(self.json("--spec")?.map(|json| Spec::from_json(&json)).transpose()?.unwrap_or_default())
    }

    /// What is left once the options are taken.
    pub fn operands<const N: usize>(&mut self) -> Result<[String; N], Stop> {
        if let Some(unknown) = self.0.iter().find(|argument| argument.starts_with("--")) {
            return Err(Stop::Usage(format!("{unknown} is not an option here")));
        }
        std::mem::take(&mut self.0).try_into().map_err(|_| Stop::Usage("the number of operands is wrong".into()))
    }
}

pub fn read_file(path: &str) -> Result<String, Stop> {
    Ok(fs::read_to_string(path).map_err(|error| io::Error::new(error.kind(), format!("{path}: {error}")))?)
}

/// Prints errors: with `--keep-going` each as a line of JSON, and otherwise the first as text.
pub struct Report {
    keep_going: bool,
    errors: u64,
}

impl Report {
    /// Gives the item, or reports its error and gives `None` if the program is to go on.
    pub fn check<T>(&mut self, item: Result<T, Error>) -> Result<Option<T>, Stop> {
        match item {
            Ok(item) => Ok(Some(item)),
            Err(error) if self.keep_going && !error.ends_read() => {
                self.print(&error);
                Ok(None)
            }
            Err(error) => Err(error.into()),
        }
    }

    fn print(&mut self, error: &Error) {
        self.errors += 1;
        let json = serde_json::to_string(error).ok().filter(|_| self.keep_going);
        let line = json.unwrap_or_else(|| format!("error: {error}")) + "\n";
        // Where standard error is closed, the exit status is all that is left to tell.
        io::stderr().write_all(line.as_bytes()).ok();
    }
}

/// Runs a program. Its exit status is 1 after any error, and 2 after a mistake in its arguments.
pub fn run(usage: &str, program: impl FnOnce(&mut Arguments, &mut Report) -> Result<(), Stop>) -> ExitCode {
    let mut arguments = Arguments(env::args_os().skip(1).map(|text| text.to_string_lossy().into_owned()).collect());
    if arguments.flag("--help") {
        println!("usage: {usage}");
        return ExitCode::SUCCESS;
    }
    let mut report = Report { keep_going: arguments.flag("--keep-going"), errors: 0 };
    match program(&mut arguments, &mut report) {
        Ok(()) => {}
        Err(Stop::Failed(error)) if error.io().is_some_and(|io| io.kind() == io::ErrorKind::BrokenPipe) => {}
        Err(Stop::Failed(error)) => report.print(&error),
        Err(Stop::Usage(problem)) => {
            eprintln!("error: {problem}\nusage: {usage}");
            return ExitCode::from(2);
        }
    }
    ExitCode::from(u8::from(report.errors > 0))
}
