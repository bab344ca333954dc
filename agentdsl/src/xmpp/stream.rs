//! An XML stream to the server, and the ways in which it ends.

use std::io;

use futures_util::StreamExt;
use rxml::{AsyncReader, Event};
use tokio::io::{AsyncReadExt, BufStream};
use tokio::net::TcpStream;
use tokio_rustls::client::TlsStream;
use tokio_xmpp::connect::AsyncReadAndWrite;
use tokio_xmpp::minidom::Element;
use tokio_xmpp::parsers::ns;
use tokio_xmpp::parsers::stream_features::StreamFeatures;
use tokio_xmpp::xmlstream::{
    ReadError, RecvFeaturesError, StreamHeader, Timeouts, XmlStream, initiate_stream,
};

use super::xml::{Condition, Reading, Received};

pub(super) type Socket = BufStream<TlsStream<TcpStream>>;
pub(super) type Stream<Io = Socket> = XmlStream<Io, Received>;

#[derive(Debug, thiserror::Error)]
pub(super) enum Break {
    #[error("the server closed the connection")]
    Closed,
    #[error("the server ended the stream ({0})")]
    Ended(Condition),
    #[error("the server sent XML that cannot be read: {0}")]
    Unreadable(String),
    #[error("{0}")]
    Io(io::Error),
}

impl From<io::Error> for Break {
    fn from(error: io::Error) -> Self {
        match error.get_ref().and_then(|inner| inner.downcast_ref()) {
            Some(rxml::Error::InvalidEof(_)) => Self::Closed,
            Some(unreadable) => Self::Unreadable(unreadable.to_string()),
            None if error.kind() == io::ErrorKind::UnexpectedEof => Self::Closed,
            None => Self::Io(error),
        }
    }
}

/// Begins a stream, or begins it anew after TLS or SASL.
pub(super) async fn open<Io: AsyncReadAndWrite>(
    io: Io,
    domain: &str,
    timeouts: Timeouts,
) -> Result<(StreamFeatures, Stream<Io>), Break> {
    let header = StreamHeader { to: Some(domain.into()), ..StreamHeader::default() };
    let opening = initiate_stream(io, ns::JABBER_CLIENT, header, timeouts).await?;
    opening.recv_features().await.map_err(|error| match error {
        RecvFeaturesError::Io(error) => error.into(),
        RecvFeaturesError::StreamError(error) => Break::Ended(Condition::of(&error.0.into())),
    })
}

/// What a stream gave: an element, or nothing if the server has been silent for a while.
pub(super) fn sort(read: Option<Result<Received, ReadError>>) -> Result<Option<Received>, Break> {
    match read {
        Some(Ok(received)) => unless_error(received).map(Some),
        Some(Err(ReadError::SoftTimeout)) => Ok(None),
        Some(Err(ReadError::HardError(error))) => Err(error.into()),
        Some(Err(ReadError::ParseError(error))) => Err(Break::Unreadable(error.to_string())),
        Some(Err(ReadError::StreamFooterReceived)) | None => Err(Break::Closed),
    }
}

fn unless_error(received: Received) -> Result<Received, Break> {
    if received.element.is("error", ns::STREAM) {
        return Err(Break::Ended(Condition::of(&received.element)));
    }
    Ok(received)
}

pub(super) async fn read<Io: AsyncReadAndWrite>(stream: &mut Stream<Io>) -> Result<Element, Break> {
    loop {
        if let Some(received) = sort(stream.next().await)? {
            return Ok(received.element);
        }
    }
}

/// Reads the next child of a stream that has been taken apart, so that no log shows it.
pub(super) async fn read_unlogged(socket: &mut Socket) -> Result<Element, Break> {
    let header = format!("<stream xmlns='{}' xmlns:stream='{}'>", ns::JABBER_CLIENT, ns::STREAM);
    let mut reader = AsyncReader::new(header.as_bytes().chain(socket));
    reader.read().await?;
    let mut reading = None::<Reading>;
    loop {
        match (&mut reading, reader.read().await?) {
            (_, None) | (None, Some(Event::EndElement(_))) => return Err(Break::Closed),
            (None, Some(Event::StartElement(_, name, attributes))) => {
                reading = Some(Reading::new(name, attributes));
            }
            (None, Some(_)) => {}
            (Some(reading), Some(event)) => {
                if let Some(received) = reading.take(event) {
                    return Ok(unless_error(received)?.element);
                }
            }
        }
    }
}
