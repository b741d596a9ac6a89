//! Fills in a language's template and the dialect's part of it.
//!
//! The template in `templates/` is the whole program apart from a few blocks, which the template in the dialect's
//! folder supplies. The user's text reaches a template either through its `literal` filter or already written as a
//! literal, so it never becomes a comment or code.

use minijinja::syntax::SyntaxConfig;
use minijinja::{Environment, ErrorKind, UndefinedBehavior, Value};
use toolroom_json::Error;

/// The two templates of one language and one dialect.
pub(super) struct Template {
    pub(super) program: &'static str,
    pub(super) dialect: &'static str,
}

impl Template {
    /// `literal` writes a text as a string literal of the language. A template calls `refuse` if it cannot
    /// write a program for this server.
    pub(super) fn render(&self, literal: fn(&str) -> String, context: Value) -> Result<String, Error> {
        let render = || {
            let mut syntax = SyntaxConfig::builder();
            let mut environment = Environment::new();
            environment.set_syntax(syntax.trim_blocks(true).keep_trailing_newline(true).build()?);
            environment.set_undefined_behavior(UndefinedBehavior::Strict);
            environment.add_filter("literal", move |text: &str| literal(text));
            environment.add_function("refuse", |why: String| {
                Err::<(), _>(minijinja::Error::new(ErrorKind::InvalidOperation, why))
            });
            environment.add_template("program", self.program)?;
            environment.render_str(self.dialect, context)
        };
        render().map_err(|error: minijinja::Error| {
            // An error in a block is wrapped in one for the template that it extends.
            let first = std::iter::successors(Some(&error), |error| {
                std::error::Error::source(*error)?.downcast_ref()
            })
            .last();
            Error::new(
                first.and_then(minijinja::Error::detail).map_or_else(|| error.to_string(), str::to_owned),
            )
        })
    }

    /// Every word of the templates, other than the names of attributes. A function or a type that took one of these
    /// from a tool could hide what the program needs, as a tool named `map` would in Python.
    pub(super) fn words(&self) -> impl Iterator<Item = &'static str> {
        let names = [self.program, self.dialect]
            .into_iter()
            .flat_map(|text| text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '.'));
        names.filter_map(|dotted| dotted.split('.').find(|name| !name.is_empty()))
    }
}
