//! A request that cannot be served, and the status that says why.

use axum::http::StatusCode;

use super::ServiceError;
use crate::{Failure, FailureKind, SpawnError};

#[derive(Debug)]
pub(super) struct Problem {
    pub status: StatusCode,
    pub message: String,
}

impl Problem {
    pub(super) fn new(status: StatusCode, message: impl ToString) -> Self {
        Self { status, message: message.to_string() }
    }

    pub(super) fn malformed(message: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    pub(super) fn unavailable(message: impl ToString) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, message)
    }

    pub(super) fn internal(message: impl ToString) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, message)
    }
}

/// The cause alone, since the program's files and goals are no client's business.
impl From<Failure> for Problem {
    fn from(failure: Failure) -> Self {
        let is_about_the_request = failure.location().is_none() && failure.stack().is_empty();
        let status = match failure.kind() {
            FailureKind::Undelivered if is_about_the_request => StatusCode::SERVICE_UNAVAILABLE,
            FailureKind::NoPlan if is_about_the_request => StatusCode::UNPROCESSABLE_ENTITY,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Self::new(status, failure.cause())
    }
}

/// The statuses are AJAN's, where it has one.
impl From<ServiceError> for Problem {
    fn from(error: ServiceError) -> Self {
        let status = match &error {
            ServiceError::Spawn(SpawnError::NameTaken(_)) => StatusCode::FORBIDDEN,
            ServiceError::UnknownTemplate(_) | ServiceError::InvalidId(_) => {
                StatusCode::PRECONDITION_FAILED
            }
            ServiceError::TooManyAgents(_) | ServiceError::Spawn(SpawnError::ShutDown) => {
                StatusCode::SERVICE_UNAVAILABLE
            }
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Self::new(status, error)
    }
}

/// Some names for a message, as in "`a`, `b`".
pub(super) fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let names: Vec<_> = names.into_iter().map(|name| format!("`{name}`")).collect();
    if names.is_empty() { "none".to_owned() } else { names.join(", ") }
}
