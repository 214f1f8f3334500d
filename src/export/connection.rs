//! The HTTP client: its proxy and its certificates.

use std::net::IpAddr;
use std::sync::Arc;

use ureq::http::Uri;
use ureq::tls::{Certificate, ClientCert, PemItem, RootCerts, TlsConfig};
use ureq::{Agent, Proxy};

use super::settings::{Settings, setting, variable};

pub fn agent(settings: &Settings) -> Result<Agent, String> {
    // A redirect would take the headers, and any key in them, elsewhere.
    let config = Agent::config_builder()
        .timeout_global(settings.timeout)
        .http_status_as_error(false)
        .max_redirects(0)
        .proxy(proxy(&settings.url)?)
        .tls_config(tls(&settings.url)?);
    Ok(config.build().into())
}

/// By itself, ureq takes the first proxy variable that is set, whatever the URL. It is asked only about `NO_PROXY`.
fn proxy(url: &Uri) -> Result<Option<Proxy>, String> {
    if Proxy::try_from_env().is_some_and(|proxy| proxy.is_no_proxy(url)) {
        return Ok(None);
    }
    let named = proxy_variables(url).iter().find_map(|name| Some((name, variable(name)?)));
    named.map(|(name, address)| Proxy::new(&address).map_err(|_| format!("{name} must be a proxy's URL"))).transpose()
}

fn proxy_variables(url: &Uri) -> &'static [&'static str] {
    let host = url.host().unwrap_or_default().trim_matches(['[', ']']);
    if host.eq_ignore_ascii_case("localhost") || host.parse().is_ok_and(|address: IpAddr| address.is_loopback()) {
        &[]
    } else if is_secure(url) {
        &["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"]
    } else {
        &["http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"]
    }
}

fn is_secure(url: &Uri) -> bool {
    url.scheme_str() == Some("https")
}

#[expect(deprecated, reason = "ring lacks post-quantum key exchange, but the other provider takes minutes to compile")]
fn tls(url: &Uri) -> Result<TlsConfig, String> {
    let of_setting = |name: &str| pem_items(&format!("OTEL_EXPORTER_OTLP_{name}"), setting(name));
    let mut roots = certificates(of_setting("CERTIFICATE")?);
    if roots.is_empty() && is_secure(url) {
        roots = certificates(pem_items("SSL_CERT_FILE", variable("SSL_CERT_FILE"))?);
    }
    let chain = certificates(of_setting("CLIENT_CERTIFICATE")?);
    let key = of_setting("CLIENT_KEY")?
        .into_iter()
        .find_map(|item| if let PemItem::PrivateKey(key) = item { Some(key) } else { None });
    Ok(TlsConfig::builder()
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()))
        .root_certs(if roots.is_empty() { RootCerts::WebPki } else { RootCerts::new_with_certs(&roots) })
        .client_cert(key.map(|key| ClientCert::new_with_certs(&chain, key)))
        .build())
}

fn pem_items(variable_name: &str, path: Option<String>) -> Result<Vec<PemItem<'static>>, String> {
    let Some(path) = path else { return Ok(Vec::new()) };
    let items = std::fs::read(path).ok().and_then(|pem| ureq::tls::parse_pem(&pem).collect::<Result<Vec<_>, _>>().ok());
    items.filter(|items| !items.is_empty()).ok_or(format!("{variable_name} must name a readable PEM file"))
}

fn certificates(items: Vec<PemItem<'static>>) -> Vec<Certificate<'static>> {
    let certificate = |item| if let PemItem::Certificate(certificate) = item { Some(certificate) } else { None };
    items.into_iter().filter_map(certificate).collect()
}

#[test]
fn a_proxy_is_chosen_by_the_scheme_and_never_for_loopback() {
    let first = |url: &str| proxy_variables(&url.parse().unwrap()).first().copied();
    assert_eq!(first("https://collector.test"), Some("https_proxy"));
    assert_eq!(first("http://collector.test"), Some("http_proxy"));
    for url in ["http://localhost:4318", "https://127.0.0.2", "http://[::1]:4318"] {
        assert_eq!(first(url), None, "{url}");
    }
}
