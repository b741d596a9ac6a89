//! A Tauri window with one text box and nothing else, which `./x bench` measures Toolroom against.

use tauri::{WebviewUrl, WebviewWindowBuilder, http};

const PAGE: &str = r#"<!doctype html><textarea aria-label="Bare" style="width: 600px"></textarea>
<script>requestAnimationFrame(() => setTimeout(() => performance.mark("usable")))</script>"#;

fn main() -> tauri::Result<()> {
    let mut context = tauri::generate_context!();
    let own = context.config_mut().app.windows.remove(0);
    tauri::Builder::default()
        .register_uri_scheme_protocol("empty", |_, _| {
            let mut response = http::Response::new(PAGE.as_bytes());
            response
                .headers_mut()
                .insert(http::header::CONTENT_TYPE, http::HeaderValue::from_static("text/html"));
            response
        })
        .setup(move |app| {
            let page = WebviewUrl::CustomProtocol("empty://localhost".parse()?);
            WebviewWindowBuilder::new(app, "main", page)
                .title(own.title)
                .inner_size(own.width, own.height)
                .build()?;
            Ok(())
        })
        .run(context)
}
