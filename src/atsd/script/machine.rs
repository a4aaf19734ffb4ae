//! Runs compiled code. Calls are frames in a list, so they take none of the thread's stack.

use std::sync::Arc;

use super::{
    MOST_CALL_DEPTH,
    analysis::Uses,
    arrays,
    chain::{Argument, Purpose},
    code::{Callee, Input, LookUp, Op, Program, Variable, When},
    heap::{Heap, Level, Value, fault, nth, past_limit},
    library::Method,
    regex::{Made, Searcher},
    strings,
};
use crate::{Result, atsd::table::Table};

/// What an argument came to, as far as its purpose needs it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Outcome {
    pub is_true: bool,
    pub number: Option<f64>,
    /// Empty for `null` and `undefined`.
    pub text: String,
}

#[derive(Clone, Copy)]
struct Frame {
    routine: usize,
    next: usize,
    /// Where its locals start on the stack.
    base: usize,
}

pub(crate) struct Machine {
    heap: Heap,
    stack: Vec<Value>,
    callers: Vec<Frame>,
    globals: Vec<Value>,
    regexes: Made,
    /// The heap with only the literals, and with all that the globals refer to.
    bare: Level,
    kept: Level,
    /// The row and column for which top-level code has run, and how many stretches of it.
    prepared: Option<((u64, usize), usize)>,
    /// What that code has left in the heap's `unreadable`.
    unreadable_in_globals: Option<Arc<str>>,
}

impl Machine {
    pub fn new(program: &Program, held_bytes: usize) -> Self {
        let (heap, globals) = (Heap::new(&program.literals, held_bytes), vec![Value::Undefined; program.globals]);
        let (stack, callers, regexes, prepared, unreadable_in_globals) = Default::default();
        Self {
            bare: heap.level(),
            kept: heap.level(),
            heap,
            stack,
            callers,
            globals,
            regexes,
            prepared,
            unreadable_in_globals,
        }
    }

    /// Runs the first `stretches` of top-level code, unless what they have left still holds.
    pub fn prepare(&mut self, program: &Program, stretches: usize, table: &Table<'_>, column: usize) -> Result<()> {
        let uses = program.top_level_uses;
        let at = (if uses.has(Uses::ROW) { table.number } else { 0 }, if uses.has(Uses::COLUMN) { column } else { 0 });
        let done = match self.prepared.take() {
            Some((prepared_at, done)) if prepared_at == at => done,
            _ => {
                self.globals.fill(Value::Undefined);
                (self.kept, self.unreadable_in_globals) = (self.bare, None);
                0
            }
        };
        for &routine in program.top_level.iter().take(stretches).skip(done) {
            self.heap.unreadable = self.unreadable_in_globals.take();
            self.run(program, routine, table, column, |_, _| Ok(()))?;
            (self.kept, self.unreadable_in_globals) = (self.heap.level(), self.heap.unreadable.take());
        }
        self.prepared = Some((at, done.max(stretches)));
        Ok(())
    }

    pub fn work_out(
        &mut self,
        program: &Program,
        argument: &Argument,
        (table, column): (&Table<'_>, usize),
        outcome: &mut Outcome,
    ) -> Result<()> {
        if argument.uses.has(Uses::GLOBALS) {
            self.prepare(program, argument.top_level, table, column)?;
        }
        self.heap.unreadable = self.unreadable_in_globals.clone().filter(|_| argument.uses.has(Uses::GLOBALS));
        let result = self.run(program, argument.routine, table, column, |value, heap| {
            outcome.text.clear();
            (outcome.is_true, outcome.number) = (value.is_truthy(), None);
            match (argument.purpose, value) {
                (Purpose::Condition, _) | (_, Value::Undefined | Value::Null) => {}
                (Purpose::Reading, Value::Number(number)) => match heap.unreadable.as_deref().filter(|_| number.is_nan()) {
                    Some(text) => {
                        let message = "arithmetic on this text gives no number; test it with `isNaN()`, or leave the cell out with `filter()`";
                        return Err(fault(message).showing(text));
                    }
                    None => outcome.number = Some(number),
                },
                _ => heap.text_of(value).map(|text| outcome.text.push_str(heap.str(text)))?,
            }
            Ok(())
        });
        if argument.uses.has(Uses::STATE) {
            self.kept = self.heap.level();
        }
        result
    }

    #[inline]
    fn run(
        &mut self,
        program: &Program,
        routine: usize,
        table: &Table<'_>,
        column: usize,
        take: impl FnOnce(Value, &mut Heap) -> Result<()>,
    ) -> Result<()> {
        self.heap.cut_back(self.kept);
        self.heap.steps = 0;
        self.callers.clear();
        self.stack.clear();
        self.stack.resize(program.routines[routine].locals, Value::Undefined);
        let mut frame = Frame { routine, next: 0, base: 0 };
        let value = self.execute(program, &mut frame, table, column);
        value.and_then(|value| take(value, &mut self.heap)).map_err(|error| {
            let place = program.routines[frame.routine].places[frame.next.saturating_sub(1)];
            error.reworded(|why| format!("the schema fails at its line {}, column {}: {why}", place.line, place.column))
        })
    }

    #[inline(always)]
    fn pop(&mut self) -> Value {
        self.stack.pop().unwrap_or(Value::Undefined)
    }

    #[inline(always)]
    fn variable(&mut self, variable: Variable, frame: &Frame) -> &mut Value {
        match variable {
            Variable::Local(local) => &mut self.stack[frame.base + local],
            Variable::Global(global) => &mut self.globals[global],
            Variable::Mention(_) => unreachable!("linking leaves no mention"),
        }
    }

    fn execute(&mut self, program: &Program, frame: &mut Frame, table: &Table<'_>, column: usize) -> Result<Value> {
        let mut ops = &program.routines[frame.routine].ops[..];
        loop {
            let op = &ops[frame.next];
            frame.next += 1;
            self.heap.spend(1)?;
            let value = match *op {
                Op::Push(Value::Number(number)) if number.is_nan() => {
                    self.heap.unreadable = None;
                    Value::Number(number)
                }
                Op::Push(value) => value,
                Op::Input(input) => self.input(input, table, column)?,
                Op::Load(variable) => *self.variable(variable, frame),
                Op::Store(variable) => {
                    let value = self.pop();
                    *self.variable(variable, frame) = value;
                    value
                }
                Op::Pop => {
                    self.pop();
                    continue;
                }
                Op::CopyTwo => {
                    self.stack.extend_from_within(self.stack.len() - 2..);
                    continue;
                }
                Op::Unary(operator) => operator.apply(self.pop(), &mut self.heap)?,
                Op::Binary(operator) => {
                    let (right, left) = (self.pop(), self.pop());
                    operator.apply(left, right, &mut self.heap)?
                }
                Op::Jump(when, target) => {
                    let is_taken = match when {
                        When::Always => true,
                        When::False => !self.pop().is_truthy(),
                        When::Decided(truth) => self.stack.pop_if(|top| top.is_truthy() != truth).is_none(),
                    };
                    frame.next = if is_taken { target } else { frame.next };
                    continue;
                }
                Op::Array(len) => self.heap.array(self.stack.split_off(self.stack.len() - len))?,
                Op::Element => {
                    let (key, owner) = (self.pop(), self.pop());
                    arrays::element(owner, key, &mut self.heap)?
                }
                Op::SetElement => {
                    let (value, key, owner) = (self.pop(), self.pop(), self.pop());
                    arrays::set_element(owner, key, value, &mut self.heap).map(|()| value)?
                }
                Op::Length => arrays::length(self.pop(), &mut self.heap)?,
                Op::Call(Callee::Routine(routine), count) => {
                    self.enter(program, routine, count, frame)?;
                    ops = &program.routines[routine].ops;
                    continue;
                }
                Op::Call(callee, count) => self.call(program, callee, count, table, column)?,
                Op::Return => {
                    let value = self.pop();
                    let Some(caller) = self.callers.pop() else { return Ok(value) };
                    self.stack.truncate(frame.base);
                    (*frame, ops) = (caller, &program.routines[caller.routine].ops);
                    value
                }
            };
            self.stack.push(value);
        }
    }

    fn enter(&mut self, program: &Program, routine: usize, count: usize, frame: &mut Frame) -> Result<()> {
        if self.callers.len() == MOST_CALL_DEPTH {
            return Err(past_limit(format!("its calls nest more than {MOST_CALL_DEPTH} deep")));
        }
        let (callee, base) = (&program.routines[routine], self.stack.len() - count);
        self.heap.spend(2 * callee.locals)?;
        self.stack.truncate(base + callee.parameters);
        self.stack.resize(base + callee.locals, Value::Undefined);
        self.callers.push(std::mem::replace(frame, Frame { routine, next: 0, base }));
        Ok(())
    }

    #[inline]
    fn input(&mut self, input: Input, table: &Table<'_>, column: usize) -> Result<Value> {
        Ok(match input {
            Input::Row => Value::Number(table.number as f64),
            Input::Column => Value::Number(column as f64),
            Input::ColumnCount => Value::Number(table.row.len() as f64),
            Input::Cell => Value::Text(self.heap.add(table.own(column))?),
            Input::RowText => Value::Text(self.heap.add(table.row.raw())?),
            Input::FileName => {
                let unnamed = || fault("the input has no name; set `file_name`").ending_read();
                Value::Text(self.heap.add(table.file_name.ok_or_else(unnamed)?)?)
            }
        })
    }

    fn call(
        &mut self,
        program: &Program,
        callee: Callee,
        count: usize,
        table: &Table<'_>,
        column: usize,
    ) -> Result<Value> {
        let Self { heap, stack, regexes, .. } = self;
        let mut base = stack.len() - count;
        let arguments = &stack[base..];
        let value = match callee {
            Callee::Function(function) => function.call(arguments, heap),
            Callee::LookUp(kind) => look_up(kind, arguments, table, column, heap),
            Callee::Method(method) => {
                base -= 1;
                call_method(
                    method,
                    stack[base],
                    arguments,
                    Searcher { literals: &program.regexes, made: regexes, heap },
                )
            }
            Callee::Mention(_) | Callee::Routine(_) => unreachable!("these are linked and entered"),
        };
        stack.truncate(base);
        value
    }
}

fn call_method(method: Method, receiver: Value, arguments: &[Value], searcher: Searcher<'_>) -> Result<Value> {
    use Method::{Match, Matches, Replace, ReplaceAll, ReplaceFirst, Search, Split};
    let heap = &mut *searcher.heap;
    match (receiver, method) {
        (Value::Number(number), _) => method.on_number(number, arguments, heap),
        (_, Method::ToString) if !receiver.is_absent() => heap.text_of(receiver).map(Value::Text),
        (Value::Text(text), Match | Matches | Replace | ReplaceAll | ReplaceFirst | Search | Split) => {
            heap.spend_on_text(text.len())?;
            searcher.call(method, text, nth(arguments, 0), arguments.get(1..).unwrap_or_default())
        }
        (Value::Text(text), _) => {
            heap.spend_on_text(text.len()).and_then(|()| strings::call(method, text, arguments, heap))
        }
        (Value::Regex(..), Method::Test | Method::Exec) => {
            let text = heap.text_of(nth(arguments, 0))?;
            searcher.call(method, text, receiver, &[])
        }
        (Value::Array(array), _) => arrays::call(method, array, arguments, heap),
        _ => Err(method.not_of(receiver)),
    }
}

fn look_up(kind: LookUp, arguments: &[Value], table: &Table<'_>, column: usize, heap: &mut Heap) -> Result<Value> {
    let mut index = |position: usize, current: u64| match arguments.get(position).map(|&index| heap.number_of(index)) {
        None => Ok(current),
        Some(Ok(index)) if index as i64 as f64 == index => Ok(index as u64),
        Some(index) => Err(fault(format!("rows and columns have whole numbers, not {}", index?))),
    };
    let (row, column) = (index(0, table.number)?, index(1, column as u64)?.try_into().unwrap_or(usize::MAX));
    if row > table.number {
        return Err(fault(format!("row {row} is below the current row, {}, and is not read yet", table.number)));
    }
    let (text, passed) = match kind {
        LookUp::Cell => (table.cell(row, column), 0),
        LookUp::NotEmptyUp => table.not_empty_up(row, column),
        LookUp::NotEmptyLeft => table.not_empty_left(row, column),
    };
    heap.spend(passed)?;
    heap.add(text).map(Value::Text)
}
