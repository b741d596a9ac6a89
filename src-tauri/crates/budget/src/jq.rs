//! Runs jq filters with jaq.

use jaq_core::load::{self, Arena, File, Loader};
use jaq_core::{Compiler, Ctx, Vars, data};
use jaq_json::Val;
use toolroom_json::{Error, limits};

/// jaq's `del` moves an object's last member into the gap. This one puts the members back in their order, as jq has them.
const ORDERED_DEL: &str = r#"
def del(f):
  def ordered($old):
    . as $new
    | if . == $old then $old
      elif isobject and ($old | isobject) then
        reduce ($old | keys_unsorted[]) as $key ({};
          if $new | has($key) then .[$key] = ($new[$key] | ordered($old[$key])) else . end)
      elif isarray and length == ($old | length) then
        [range(length) as $index | .[$index] | ordered($old[$index])]
      else . end;
  . as $old | (f |= empty) | ordered($old);
"#;

/// The output of a filter for the JSON text `input`. Several outputs become a list. Nothing here limits the time or
/// the memory that a filter takes, so the engine calls this in a child process.
pub fn run_jq(code: &str, input: &str) -> Result<String, Error> {
    let column = |rest: &str| {
        code[..(rest.as_ptr().addr().wrapping_sub(code.as_ptr().addr())).min(code.len())].chars().count() + 1
    };
    let own = load::parse(ORDERED_DEL, |parser| parser.defs()).expect("the definition is valid");
    let arena = Arena::default();
    let loader = Loader::new(jaq_core::defs().chain(jaq_std::defs()).chain(jaq_json::defs()).chain(own));
    let modules = loader.load(&arena, File { code, path: () }).map_err(|errors| {
        let mistake = errors.first().and_then(|(_, error)| match error {
            load::Error::Lex(all) => all.first().map(|(wanted, rest)| (wanted.as_str(), *rest)),
            load::Error::Parse(all) => all.first().map(|(wanted, rest)| (wanted.as_str(), *rest)),
            load::Error::Io(_) => None,
        });
        let (wanted, rest) = mistake.unwrap_or(("a filter", code));
        Error::new(format!("The filter needs {wanted} at column {}", column(rest)))
    })?;
    let functions =
        jaq_core::funs().chain(jaq_std::funs()).chain(jaq_json::funs()).filter(|(name, ..)| *name != "env");
    let filter = Compiler::default().with_funs(functions).compile(modules).map_err(|errors| {
        let name = errors.first().and_then(|(_, undefined)| undefined.first()).map_or("", |(name, _)| name);
        Error::new(format!("The filter has no `{name}`, at column {}", column(name)))
    })?;
    let input =
        jaq_json::read::parse_single(input.as_bytes()).map_err(|error| Error::new(error.to_string()))?;
    let (mut outputs, mut size) = (Vec::new(), 0);
    for output in filter.id.run((Ctx::<data::JustLut<Val>>::new(&filter.lut, Vars::new([])), input)) {
        let failed = |error: String| {
            Error::new(format!("The filter failed: {}", &error[..error.floor_char_boundary(200)]))
        };
        let text = jaq_core::unwrap_valr(output).map_err(|error| failed(error.to_string()))?.to_string();
        size += text.len();
        limits::check_size("The filter's output", size, limits::RESULT_BYTES)?;
        outputs.push(text);
    }
    Ok(if outputs.len() == 1 { outputs.remove(0) } else { format!("[{}]", outputs.join(",")) })
}
