//! A message with values: one that was sent, or one that could be and lacks only its `out`s.

use std::any::Any;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::cast::Cast;
use super::schema::MessageSchema;
use crate::belief::columns::{Mask, Probe, Shape, hash_one, hasher};
use crate::show::opaque_debug;

/// What a protocol's parameter can be.
#[diagnostic::on_unimplemented(
    message = "a protocol's parameter must be `Clone + PartialEq + Send + Sync`, and `{Self}` is not",
    note = "add `#[derive(Clone, PartialEq)]`"
)]
pub trait Datum: Clone + PartialEq + Send + Sync + 'static {}

#[diagnostic::do_not_recommend]
impl<T: Clone + PartialEq + Send + Sync + 'static> Datum for T {}

trait Erased: Any + Send + Sync {
    fn equals(&self, other: &dyn Any) -> bool;
}

impl<T: Datum> Erased for T {
    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }
}

/// Prints a value that is known to be of the right type.
pub type Printer = fn(&Value, &mut fmt::Formatter<'_>) -> fmt::Result;

/// A parameter's value. Every message that repeats it shares it.
#[derive(Clone)]
pub struct Value {
    data: Arc<dyn Erased>,
    /// Zero unless the parameter is a key somewhere.
    pub(super) hash: u64,
}

impl Value {
    /// The value of a parameter that is never a key.
    pub fn plain<T: Datum>(value: T) -> Self {
        Self { data: Arc::new(value), hash: 0 }
    }

    /// The value of one that is.
    pub fn key<T: Datum + Eq + Hash>(value: T) -> Self {
        Self { hash: hash_one(&value), data: Arc::new(value) }
    }

    /// The value, whose type the schema decides.
    #[must_use]
    pub fn get<T: Datum>(&self) -> &T {
        (&*self.data as &dyn Any).downcast_ref().expect("a parameter has one type")
    }
}

/// A value is the same as itself even if it is a NaN, so passing it on is never a contradiction.
impl PartialEq for Value {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.data, &other.data)
            || (self.hash == other.hash && self.data.equals(&*other.data))
    }
}

/// One message of one cast.
#[derive(Clone)]
pub struct Instance {
    pub(crate) cast: Arc<Cast>,
    pub(crate) message: usize,
    schema: &'static MessageSchema,
    /// One for each of the message's fields. A form has none yet for its `out`s.
    pub(crate) values: Box<[Option<Value>]>,
}

impl Instance {
    pub(crate) fn new(cast: Arc<Cast>, message: usize, values: Box<[Option<Value>]>) -> Self {
        Self { schema: &cast.schema().messages[message], cast, message, values }
    }

    #[inline]
    pub(crate) fn schema(&self) -> &'static MessageSchema {
        self.schema
    }

    /// The value in the field at this position, which must have one.
    #[must_use]
    pub fn field<T: Datum>(&self, position: usize) -> T {
        self.values[position].as_ref().expect("the field is bound").get::<T>().clone()
    }

    /// Binds the field at this position.
    pub fn set(&mut self, position: usize, value: Value) {
        self.values[position] = Some(value);
    }

    pub(super) fn value(&self, parameter: usize) -> Option<&Value> {
        self.values[self.schema().position(parameter)?].as_ref()
    }

    /// The keys that it has values for.
    pub(super) fn keys(&self) -> impl Iterator<Item = (usize, &Value)> + Clone {
        let fields = self.schema.fields[..self.schema.links]
            .iter()
            .zip(&self.values)
            .filter(|(field, _)| field.key);
        fields.filter_map(|(field, value)| Some((field.parameter, value.as_ref()?)))
    }

    #[inline]
    pub(super) fn key(&self, parameter: usize) -> Option<&Value> {
        let at = self.schema.fields[..self.schema.links]
            .iter()
            .position(|it| it.key && it.parameter == parameter)?;
        self.values[at].as_ref()
    }

    /// Names the enactment that it has under these keys, if it carries them all.
    pub(super) fn fingerprint(&self, keys: &[usize]) -> Option<u64> {
        fingerprint(&self.cast, keys, |key| self.value(key))
    }
}

pub(super) fn fingerprint<'a>(
    cast: &Cast,
    keys: &[usize],
    value: impl Fn(usize) -> Option<&'a Value>,
) -> Option<u64> {
    let mut hasher = hasher();
    cast.hash.hash(&mut hasher);
    for key in keys {
        (key, value(*key)?.hash).hash(&mut hasher);
    }
    Some(hasher.finish())
}

impl PartialEq for Instance {
    fn eq(&self, other: &Self) -> bool {
        self.message == other.message && self.cast == other.cast && self.values == other.values
    }
}

/// The message and its keys, which is all that errors show: the rest may be large, or secret.
impl fmt::Display for Instance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", self.schema().name)?;
        for (at, (key, value)) in self.keys().enumerate() {
            write!(
                f,
                "{} {} = ",
                if at == 0 { " with" } else { "," },
                self.cast.schema().parameters[key].name
            )?;
            (self.cast.space.print_key)(key)(value, f)?;
        }
        write!(f, " in the space `{}`", self.cast.space.name)
    }
}

/// Lets instances whose linking fields are the same be kept in a relation. A column is the cast, the
/// message, or one linking field.
pub(super) struct ByKeys;

const CAST: Mask = 1 << 15;
const MESSAGE: Mask = 1 << 14;

impl Shape<Arc<Instance>> for ByKeys {
    /// Stands for the cast and the instance's own keys, whichever fields they are.
    const KEY: Mask = Mask::MAX;

    fn hash(row: &Arc<Instance>, mask: Mask) -> u64 {
        let mut hash = if mask & CAST == 0 { 0 } else { row.cast.hash };
        for (at, field) in row.schema.fields[..row.schema.links].iter().enumerate() {
            let is_wanted = if mask == Self::KEY { field.key } else { mask & (1 << at) != 0 };
            if is_wanted && let Some(value) = &row.values[at] {
                hash = mix(hash, value.hash);
            }
        }
        if mask != Self::KEY && mask & MESSAGE != 0 { mix(hash, row.message as u64) } else { hash }
    }

    fn same_key(a: &Arc<Instance>, b: &Arc<Instance>) -> bool {
        a.message == b.message && a.cast == b.cast && a.keys().eq(b.keys())
    }
}

/// Each part is a seeded hash already, so combining them needs only to depend on their order.
#[inline]
fn mix(hash: u64, next: u64) -> u64 {
    hash.wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(26) ^ next
}

/// Finds the instances of `message`, or else its forms, whose linking fields hash as `given` says.
#[inline]
pub(super) fn probe(
    message: &MessageSchema,
    forms: bool,
    cast: Option<&Cast>,
    given: impl Fn(usize) -> Option<u64>,
) -> Probe {
    let (mut mask, mut is_key) = (if cast.is_some() { CAST } else { 0 }, cast.is_some());
    let mut hash = cast.map_or(0, |cast| cast.hash);
    for (at, field) in message.fields[..message.links].iter().enumerate() {
        if !(forms && field.out) {
            let value = given(field.parameter);
            mask |= Mask::from(value.is_some()) << at;
            is_key &= value.is_some() == field.key;
            hash = value.map_or(hash, |value| mix(hash, value));
        }
    }
    match mask {
        0 => Probe::ALL,
        _ => Probe { mask: if is_key { ByKeys::KEY } else { mask }, hash },
    }
}

/// Narrows a probe to one message, unless it is for whole keys, which each message has only once.
#[inline]
pub(super) fn of_message(probe: Probe, message: usize) -> Probe {
    match probe.mask {
        ByKeys::KEY => probe,
        mask => Probe { mask: mask | MESSAGE, hash: mix(probe.hash, message as u64) },
    }
}

/// [`probe`], from the values themselves.
#[inline]
pub(super) fn probe_for<'a>(
    message: &MessageSchema,
    forms: bool,
    cast: Option<&Cast>,
    given: impl Fn(usize) -> Option<&'a Value>,
) -> Probe {
    probe(message, forms, cast, |key| given(key).map(|value| value.hash))
}

/// Whether an instance is of this cast, and differs from `given` in no linking field.
#[inline]
pub(super) fn agrees<'a>(
    instance: &Instance,
    cast: Option<&Cast>,
    given: impl Fn(usize) -> Option<&'a Value>,
) -> bool {
    let mut links =
        instance.schema().fields[..instance.schema().links].iter().zip(&instance.values);
    cast.is_none_or(|cast| *instance.cast == *cast)
        && links.all(|(field, value)| {
            given(field.parameter).zip(value.as_ref()).is_none_or(|(a, b)| a == b)
        })
}

opaque_debug!(Value, Instance);
