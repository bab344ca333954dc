//! Turns a message's values into a JSON payload and back. It knows nothing of sockets or envelopes.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;
use serde::de::{DeserializeOwned, Error as _};
use serde_json::Value as Json;
use serde_json::value::RawValue;

use super::exchange::Exchange;
use crate::Protocol;
use crate::protocol::cast::Cast;
use crate::protocol::instance::{Datum, Instance, Value};
use crate::protocol::schema::FieldSchema;
use crate::protocol::visit::{ParameterVisitor, VisitParameters};
use crate::show::opaque_debug;

/// A protocol that can be put on a network: every parameter is `Serialize + DeserializeOwned`.
pub trait Networked: Protocol + VisitParameters<Codec> {}

impl<P: Protocol + VisitParameters<Codec>> Networked for P {}

/// What can cross a network.
#[diagnostic::on_unimplemented(
    message = "what is put on a network must be `Serialize + Deserialize`, and `{Self}` is not",
    label = "this puts it on a network",
    note = "add `#[derive(serde::Serialize, serde::Deserialize)]`"
)]
pub trait Portable: Serialize + DeserializeOwned {}

#[diagnostic::do_not_recommend]
impl<T: Serialize + DeserializeOwned> Portable for T {}

/// Each parameter's JSON, by its name on the wire.
pub(crate) type Payload<'a> = BTreeMap<String, &'a RawValue>;

/// Why a value cannot be written or read.
#[derive(Debug, thiserror::Error)]
pub(crate) enum BadValue {
    #[error("`{0}` is missing")]
    Missing(&'static str),
    #[error("`{0}` is ill-formed: {1}")]
    IllFormed(&'static str, serde_json::Error),
    #[error("the code that reads `{0}` panicked")]
    Panicked(&'static str),
}

/// How each parameter of one protocol is written and read.
pub struct Codec(Vec<Box<dyn Format>>);

impl Codec {
    pub(super) fn of<P: Networked>() -> Self {
        let mut codec = Self(Vec::new());
        P::visit_parameters(&mut codec);
        codec
    }

    pub(super) fn encode(&self, instance: &Instance) -> Result<Box<RawValue>, BadValue> {
        let mut json = Vec::with_capacity(128);
        for (field, value) in instance.schema().fields.iter().zip(&instance.values) {
            let value = value.as_ref().ok_or(BadValue::Missing(field.name))?;
            json.push(if json.is_empty() { b'{' } else { b',' });
            (serde_json::to_writer(&mut json, field.name).map(|()| json.push(b':')))
                .and_then(|()| self.0[field.parameter].write(value, &mut json))
                .map_err(|why| BadValue::IllFormed(field.name, why))?;
        }
        json.extend_from_slice(if json.is_empty() { b"{}" } else { b"}" });
        Ok(serde_json::from_slice(&json).expect("each part is JSON"))
    }

    /// Surplus parameters are ignored, as Python ignores them.
    pub(super) fn decode(
        &self,
        exchange: &Exchange,
        cast: Arc<Cast>,
        message: usize,
        payload: &Payload<'_>,
    ) -> Result<Instance, BadValue> {
        let decode = |field: &FieldSchema| {
            let json = payload.get(field.name).ok_or(BadValue::Missing(field.name))?;
            (exchange.in_context(|| self.0[field.parameter].read(json)))
                .ok_or(BadValue::Panicked(field.name))?
                .map(Some)
                .map_err(|why| BadValue::IllFormed(field.name, why))
        };
        let values = cast.schema().messages[message].fields.iter().map(decode);
        let values = values.collect::<Result<_, _>>()?;
        Ok(Instance::new(cast, message, values))
    }
}

impl<T: Datum + Portable> ParameterVisitor<T> for Codec {
    fn parameter(&mut self, store: fn(T) -> Value) {
        let is_signal = TypeId::of::<T>() == TypeId::of::<()>();
        self.0.push(if is_signal { Box::new(Signal(store)) } else { Box::new(Data(store)) });
    }
}

trait Format: Send + Sync {
    fn write(&self, value: &Value, json: &mut Vec<u8>) -> serde_json::Result<()>;
    fn read(&self, json: &RawValue) -> serde_json::Result<Value>;
}

struct Data<T>(fn(T) -> Value);

impl<T: Datum + Portable> Format for Data<T> {
    fn write(&self, value: &Value, json: &mut Vec<u8>) -> serde_json::Result<()> {
        serde_json::to_writer(json, value.get::<T>())
    }

    fn read(&self, json: &RawValue) -> serde_json::Result<Value> {
        serde_json::from_str(json.get()).map(self.0)
    }
}

/// `()` travels as `true`, since Python takes `null` for unbound.
struct Signal<T>(fn(T) -> Value);

impl<T: Datum + Portable> Format for Signal<T> {
    fn write(&self, _: &Value, json: &mut Vec<u8>) -> serde_json::Result<()> {
        serde_json::to_writer(json, &true)
    }

    /// Any other value would be passed on as `true`, and its sender would drop that in silence.
    fn read(&self, json: &RawValue) -> serde_json::Result<Value> {
        match serde_json::from_str(json.get())? {
            true => T::deserialize(Json::Null).map(self.0),
            false => Err(serde_json::Error::custom("expected `true`")),
        }
    }
}

opaque_debug!(Codec);
