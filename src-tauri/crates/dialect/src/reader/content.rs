//! Reads the parts of a message or a result, in the shape of any dialect.

use toolroom_json::{Account, Json, names};
use toolroom_model::tool::Image;

use super::RequestReader;

impl RequestReader<'_> {
    /// The text of `content`, naming any part that has none.
    pub(crate) fn text(&mut self, content: &Json) -> String {
        self.unread(content).into_iter().filter_map(|part| self.text_of(part)).collect()
    }

    pub(super) fn text_and_images(&mut self, content: &Json) -> (String, Vec<Image>) {
        let (mut text, mut images) = (String::new(), Vec::new());
        for part in self.unread(content) {
            if let Some(image) = image(part, &self.account) {
                for detail in [&part["detail"], &part["image_url"]["detail"]] {
                    if !matches!(self.account.text(detail), "" | "auto") {
                        self.leave_out(detail, "an image's `detail`".to_owned());
                    }
                }
                images.push(image);
            } else if let Some(more) = self.text_of(part) {
                text.push_str(&more);
                if !images.is_empty() {
                    self.note("An image that came before some text now follows that text.");
                }
            }
        }
        (text, images)
    }

    /// The parts of `content` that are not results or breakpoints, which a dialect has read before.
    fn unread<'c>(&self, content: &'c Json) -> Vec<&'c Json> {
        self.account.items(content).iter().filter(|part| !self.account.has_read(part)).collect()
    }

    fn text_of(&mut self, part: &Json) -> Option<String> {
        let account = &self.account;
        if let Some(text) = account.string(part) {
            return Some(text.to_owned());
        }
        // Bedrock and Google have no `type`, and name a part by its only key.
        let key = part.members().iter().find(|(_, value)| !value.is_null()).map(|(key, _)| key.as_str());
        match account.string(&part["type"]).or(key) {
            _ if part["text"].as_str().is_some() => Some(account.text(&part["text"]).to_owned()),
            Some("json") if part.has("json") => Some(account.take(&part["json"]).compact()),
            Some("search_result") => Some(self.search_result(part)),
            Some("searchResult") => Some(self.search_result(&part["searchResult"])),
            Some(_) if !part.has("type") && part.members().len() > 1 => {
                let keys: Vec<_> = part.members().iter().map(|(key, _)| key).collect();
                self.leave_out(part, format!("a part with {}", names::listed_fully(&keys)));
                None
            }
            Some(kind) => {
                self.leave_out(part, format!("a part of type {}", names::listed(&[kind])));
                None
            }
            None => None,
        }
    }

    /// A search result of Anthropic's or Bedrock's as text, with its title and its source.
    fn search_result(&mut self, found: &Json) -> String {
        self.note("A search result is now plain text, with its title and its source.");
        if self.account.flag(&found["citations"]["enabled"]) == Some(true) {
            self.leave_out(
                &found["citations"],
                "the instructions for `citations` of search results".to_owned(),
            );
        }
        let text = self.text(&found["content"]);
        [self.account.text(&found["title"]), self.account.text(&found["source"]), &text].join("\n")
    }
}

/// An inline image.
fn image(part: &Json, account: &Account) -> Option<Image> {
    let url = part["image_url"].get("url").unwrap_or(&part["image_url"]);
    let source =
        ["source", "inlineData", "inline_data"].into_iter().find_map(|key| part.get(key)).unwrap_or(part);
    let (format, bytes) = (&part["image"]["format"], &part["image"]["source"]["bytes"]);
    let named = source.any(&["media_type", "mime_type", "mimeType"]);
    let (media_type, data, read) = match url.text().strip_prefix("data:") {
        Some(rest) => rest.split_once(";base64,").map(|(kind, data)| (kind.to_owned(), data, [url, url]))?,
        None if !format.is_null() => (format!("image/{}", format.text()), bytes.as_str()?, [format, bytes]),
        None => (named.as_str()?.to_owned(), source["data"].as_str()?, [named, &source["data"]]),
    };
    media_type.starts_with("image/").then(|| {
        read.into_iter().chain([&part["type"], &source["type"]]).for_each(|value| _ = account.take(value));
        Image { media_type, data: data.into() }
    })
}
