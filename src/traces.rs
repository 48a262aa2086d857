//! Sends the spans of reconciles and their requests to an OpenTelemetry collector.

use std::time::Duration;

use anyhow::{Result, ensure};
use opentelemetry_http::{Bytes, HttpClient, HttpError, Request, Response};
use opentelemetry_otlp::{SpanExporter, WithExportConfig, WithHttpConfig};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::trace::SdkTracerProvider;
use reqwest::Url;
use tokio::runtime::Handle;

const TIMEOUT: Duration = Duration::from_secs(5);

/// The exporter has a thread of its own, and our HTTP client needs the runtime.
#[derive(Debug)]
struct Client(reqwest::Client, Handle);

#[async_trait::async_trait]
impl HttpClient for Client {
    async fn send_bytes(&self, request: Request<Bytes>) -> Result<Response<Bytes>, HttpError> {
        let (client, request) = (self.0.clone(), request.try_into()?);
        let reply = self.1.spawn(async move { client.execute(request).await }).await??;
        Ok(Response::builder().status(reply.status()).body(Bytes::new())?)
    }
}

pub fn provider(collector: &Url, runtime: &Handle) -> Result<SdkTracerProvider> {
    ensure!(["http", "https"].contains(&collector.scheme()), "is not an http or https URL");
    let client = Client(reqwest::Client::builder().timeout(TIMEOUT).build()?, runtime.clone());
    let endpoint = format!("{}/v1/traces", collector.as_str().trim_end_matches('/'));
    let exporter = SpanExporter::builder().with_http().with_http_client(client).with_endpoint(endpoint).build()?;
    let service = Resource::builder().with_service_name("capo-rs").build();
    Ok(SdkTracerProvider::builder().with_resource(service).with_batch_exporter(exporter).build())
}
