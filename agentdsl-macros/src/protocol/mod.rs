//! `protocol!`: BSPL in, a module of typed roles, messages and forms out.

mod model;
