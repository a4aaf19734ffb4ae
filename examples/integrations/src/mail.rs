//! Files from an e-mail's attachments.

use std::io;

use csv_series::{Parser, Reader, Result, Spec};
use mail_parser::{Encoding, Message, MessageParser, MessagePart, MimeHeaders, parsers::MessageStream};

/// An attached file.
#[derive(Debug)]
pub struct Attachment {
    /// The sender chose it, so it is no safe path to write to.
    pub name: String,
    charset: Option<String>,
    bytes: Vec<u8>,
}

impl Attachment {
    /// Reads the file in the spec's encoding, or else in the one that the e-mail states.
    pub fn read(&self, spec: &Spec) -> Result<Reader<'_>> {
        let mut spec = spec.clone();
        // Mailers say `us-ascii` when they have not looked.
        let stated = self.charset.clone().filter(|charset| !charset.eq_ignore_ascii_case("us-ascii"));
        spec.encoding = spec.encoding.or(stated);
        Ok(Parser::new(&spec)?.slice(&self.bytes).with_name(&self.name))
    }
}

/// The named attachments of a raw message, those of forwarded messages included.
pub fn attachments(raw: &[u8]) -> Result<Vec<Attachment>> {
    let message = MessageParser::default().parse(raw).ok_or_else(|| io::Error::other("this is no e-mail"))?;
    let (mut found, mut pending) = (Vec::new(), vec![&message]);
    while let Some(message) = pending.pop() {
        for part in &message.parts {
            if let Some(forwarded) = part.message() {
                pending.push(forwarded);
            } else if let Some(name) = part.attachment_name() {
                let damaged = || io::Error::other(format!("the attachment {name:?} is damaged or cut short"));
                let charset = part.content_type().and_then(|kind| kind.attribute("charset")).map(Into::into);
                found.push(Attachment { name: name.into(), charset, bytes: bytes(message, part).ok_or_else(damaged)? });
            }
        }
    }
    Ok(found)
}

/// The bytes as they were attached. `MessagePart::contents` replaces what it cannot decode as text, and says nothing.
fn bytes(message: &Message<'_>, part: &MessagePart<'_>) -> Option<Vec<u8>> {
    let body = message.raw_message.get(part.offset_body as usize..part.offset_end as usize)?;
    let (end, bytes) = match part.encoding {
        Encoding::None => (0, body.into()),
        Encoding::Base64 => MessageStream::new(body).decode_base64_mime(b""),
        Encoding::QuotedPrintable => MessageStream::new(body).decode_quoted_printable_mime(b""),
    };
    (!part.is_encoding_problem && end != usize::MAX).then(|| bytes.into_owned())
}
