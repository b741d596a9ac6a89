//! Which files an import means, and which files are set aside from the running code.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use super::SourceFile;
use super::syntax::Language;

/// A folder or a file whose name says that it is a copy, a test or an example.
static ASIDE: LazyLock<Regex> = LazyLock::new(|| {
    let folders =
        r"(^|/)_*(old|bak|backups?|copy|archived?|tests?|testdata|fixtures|mocks|snapshots|examples?)_*/";
    let copies = r"[ ._-](old|bak|backup|orig|copy)( \d+)?(/|\.\w+$)| \(\d+\)\.\w+$";
    Regex::new(&format!(r"(?i){folders}|{copies}|[._](test|spec)\.[cm]?([jt]sx?|go)$|(^|/)test_\w+\.py$"))
        .expect("the pattern is valid")
});
/// In the order in which TypeScript tries them.
const SCRIPTS: [&str; 9] = ["ts", "tsx", "mts", "cts", "js", "mjs", "cjs", "jsx", "json"];

pub(super) struct Paths<'a> {
    files: &'a [SourceFile],
    /// By the last part of the path by which each is imported.
    by_name: HashMap<&'a str, Vec<usize>>,
    go_by_folder: HashMap<&'a str, Vec<usize>>,
    /// The length of the folder that all the files are in.
    common: usize,
}

fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

fn last_part(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn split_ending(path: &str) -> (&str, &str) {
    path.rsplit_once('.').filter(|(_, ending)| !ending.contains('/')).unwrap_or((path, ""))
}

/// The path by which a file is imported.
fn module_path(path: &str) -> &str {
    let stem = split_ending(path).0;
    if ["__init__", "index"].contains(&last_part(stem)) { folder(stem) } else { stem }
}

/// What comes before `tail`, if `path` ends with these whole parts.
fn before<'p>(path: &'p str, tail: &str) -> Option<&'p str> {
    path.strip_suffix(tail).filter(|head| head.is_empty() || head.ends_with('/'))
}

fn joined(folder: &str, relative: &str) -> String {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

impl<'a> Paths<'a> {
    pub(super) fn of(files: &'a [SourceFile]) -> Self {
        let (mut by_name, mut go_by_folder) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        let mut common = files.first().map_or("", |first| folder(&first.path));
        for (number, SourceFile { path, .. }) in files.iter().enumerate() {
            by_name.entry(last_part(module_path(path))).or_default().push(number);
            if path.ends_with(".go") && !path.ends_with("_test.go") {
                go_by_folder.entry(folder(path)).or_default().push(number);
            }
            while !common.is_empty() && !path.strip_prefix(common).is_some_and(|rest| rest.starts_with('/')) {
                common = folder(common);
            }
        }
        Self { files, by_name, go_by_folder, common: common.len() }
    }

    pub(super) fn is_aside(&self, file: usize) -> bool {
        self.files.len() > 1 && ASIDE.is_match(&self.files[file].path[self.common..])
    }

    /// The files of a Go file's package.
    pub(super) fn package(&self, file: usize) -> &[usize] {
        self.go_by_folder.get(folder(&self.files[file].path)).map_or(&[], Vec::as_slice)
    }

    /// The file that an entry is, or is built from.
    pub(super) fn entry(&self, path: &str) -> Option<usize> {
        let mut tails = std::iter::successors(Some(path), |tail| Some(tail.split_once('/')?.1)).skip(1);
        let source = |tail: &str| {
            let in_folder = |folder| self.exactly(module_path(&joined(folder, tail)), &SCRIPTS);
            in_folder("src").or_else(|| in_folder(""))
        };
        let is_script = SCRIPTS.contains(&split_ending(path).1);
        self.files
            .iter()
            .position(|file| file.path == path)
            .or_else(|| tails.find_map(source).filter(|_| is_script))
    }

    pub(super) fn imported(&self, importer: usize, language: Language, module: &str) -> Vec<usize> {
        let own = folder(&self.files[importer].path);
        let found = match language {
            Language::Python => self.python(own, module),
            Language::JavaScript => self.script(own, module),
            Language::Go => {
                let mut tails =
                    std::iter::successors(Some(module), |tail| Some(tail.split_once('/')?.1)).skip(1);
                return tails.find_map(|tail| self.go_by_folder.get(tail)).cloned().unwrap_or_default();
            }
            Language::Json | Language::Yaml => {
                let path = joined(own, module);
                self.named(module_path(&path)).find(|&file| self.files[file].path == path)
            }
        };
        found.into_iter().filter(|&file| file != importer).collect()
    }

    fn python(&self, own: &str, module: &str) -> Option<usize> {
        let name = module.trim_start_matches('.');
        let (levels, path) = (module.len() - name.len(), name.replace('.', "/"));
        if levels > 0 {
            return self.exactly(&joined(own, &("../".repeat(levels - 1) + &path)), &["py"]);
        }
        // The source's folder may be the top package itself.
        let inside = || self.exactly("", &["py"]).and(self.exactly(path.split_once('/')?.1, &["py"]));
        self.nearest(own, &path, &["py"]).or_else(inside)
    }

    fn script(&self, own: &str, module: &str) -> Option<usize> {
        let has_ending = SCRIPTS.contains(&split_ending(module).1);
        let name = if has_ending { split_ending(module).0 } else { module };
        if name.starts_with('.') {
            let endings = if module.ends_with(".json") { &["json"][..] } else { &SCRIPTS };
            return self.exactly(module_path(&(joined(own, name) + ".js")), endings);
        }
        // Aliases such as `@/lib/tools` stand for a path from some folder above.
        let path = name.trim_start_matches(['@', '~', '#', '$', '/']).to_owned() + ".js";
        self.nearest(own, module_path(&path), &SCRIPTS)
            .filter(|_| name.contains('/') || name.starts_with('#'))
    }

    fn named(&self, path: &str) -> impl Iterator<Item = usize> + use<'_, 'a> {
        self.by_name.get(last_part(path)).into_iter().flatten().copied()
    }

    fn ending_rank(&self, file: usize, endings: &[&str]) -> Option<usize> {
        endings.iter().position(|ending| *ending == split_ending(&self.files[file].path).1)
    }

    fn exactly(&self, path: &str, endings: &[&str]) -> Option<usize> {
        let same = self.named(path).filter(|&file| module_path(&self.files[file].path) == path);
        Some(same.filter_map(|file| Some((self.ending_rank(file, endings)?, file))).min()?.1)
    }

    /// Of the files whose paths end so, that which starts in the nearest folder around `own`, or else the least deep.
    fn nearest(&self, own: &str, tail: &str, endings: &[&str]) -> Option<usize> {
        let own = format!("{own}/");
        let ranked = self.named(tail).filter_map(|file| {
            let head = before(module_path(&self.files[file].path), tail)?;
            let distance = own.strip_prefix(head).map_or(usize::MAX, str::len);
            Some((distance, self.is_aside(file), head.len(), self.ending_rank(file, endings)?, file))
        });
        Some(ranked.min()?.4)
    }
}
