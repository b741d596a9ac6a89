//! Generates the window's TypeScript types. `./x fix` writes them, and a test fails when they are stale.

use std::collections::BTreeMap;

use ts_rs::{Config, TS, TypeVisitor};

use crate::view::{Catalog, View};
use crate::{Intent, Update};

struct Collector {
    config: Config,
    declarations: BTreeMap<String, String>,
}

impl TypeVisitor for Collector {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if T::output_path().is_none() {
            return;
        }
        let declaration = format!("{}export {}\n", T::docs().unwrap_or_default(), T::decl(&self.config));
        match self.declarations.insert(T::ident(&self.config), declaration.clone()) {
            Some(known) => assert_eq!(known, declaration, "two types have one name"),
            None => T::visit_dependencies(self),
        }
    }
}

#[test]
fn the_typescript_is_up_to_date() {
    let mut collector =
        Collector { config: Config::new().with_large_int("number"), declarations: BTreeMap::new() };
    collector.visit::<Intent>();
    collector.visit::<Update>();
    collector.visit::<View>();
    collector.visit::<Catalog>();
    let declarations: Vec<_> = collector.declarations.into_values().collect();
    let text = format!(
        "// Generated from the engine's types by `./x fix`. Do not edit.\n\n{}",
        declarations.join("\n")
    );
    let text: String = text.lines().map(|line| line.trim_end().to_owned() + "\n").collect();
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../ui/src/ipc/bindings.ts");
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        std::fs::write(path, &text).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap().lines().eq(text.lines()),
        "ui/src/ipc/bindings.ts is stale: run ./x fix"
    );
}
