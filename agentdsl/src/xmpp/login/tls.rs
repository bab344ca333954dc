//! Encryption, and whose word is taken for the server's identity.

use std::io;
use std::path::Path;
use std::sync::Arc;

use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, ServerName};
use tokio_rustls::rustls::{self, CertificateError, ClientConfig, RootCertStore};

use super::error::Cause;

/// Trusts the certificates in a PEM file, or else the system's. It reads files, and so blocks.
pub(super) fn connector(own_roots: Option<&Path>) -> Result<TlsConnector, Cause> {
    let mut roots = RootCertStore::empty();
    if let Some(path) = own_roots {
        let unusable = |why: &dyn std::fmt::Display| {
            format!("`{}` should be a PEM file of root certificates: {why}", path.display())
        };
        for root in CertificateDer::pem_file_iter(path).map_err(|why| unusable(&why))? {
            roots.add(root.map_err(|why| unusable(&why))?).map_err(|why| unusable(&why))?;
        }
        if roots.is_empty() {
            return Err(unusable(&"it holds none").into());
        }
    } else {
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    }
    // Named, because rustls has no default once another crate turns a second provider on.
    #[allow(deprecated, reason = "it has no post-quantum key exchange, but is the lighter build")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let config =
        ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
    Ok(Arc::new(config.with_root_certificates(roots).with_no_client_auth()).into())
}

pub(super) async fn secure(
    connector: &TlsConnector,
    domain: &str,
    socket: TcpStream,
) -> Result<TlsStream<TcpStream>, Cause> {
    let name = ServerName::try_from(domain.to_owned())?;
    connector.connect(name, socket).await.map_err(|error| explain(&error, domain).into())
}

fn explain(error: &io::Error, domain: &str) -> String {
    use CertificateError::{ExpiredContext, NotValidForNameContext, NotValidYetContext, Other};

    let inner = error.get_ref().and_then(|inner| inner.downcast_ref());
    let Some(rustls::Error::InvalidCertificate(fault)) = inner else { return error.to_string() };
    let advice = match fault {
        ExpiredContext { .. }
        | NotValidYetContext { .. }
        | NotValidForNameContext { .. }
        | Other(_) => format!(
            "The server needs a current certificate with `CA:FALSE` and the alternative name \
             `{domain}`"
        ),
        _ => "If the server is your own, give its certificate to `Config::root_certificate`".into(),
    };
    format!("{error}. {advice}")
}
