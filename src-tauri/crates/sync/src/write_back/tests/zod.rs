//! zod, and what JavaScript builds its schemas and texts from.

use super::*;

const TIDE: &str = "s.tool('get_tide', 'Tide.', ";

fn in_version(version: u32, marked: &str, properties: &str) -> Vec<String> {
    let file = format!("{TIDE}{{ {marked} }}, run);");
    left_with(&[("a.ts", &file)], &tide(properties), |code| code.zod_version = Some(version))
}

#[test]
fn a_description_comes_and_goes_in_the_layout_of_its_chain() {
    written(
        "a.ts",
        "const days = z.number();\ns.tool('get_tide', «'Tide.', ¦»{\n  port: z\n    .string()\n    .optional()«¦\n    .describe('A port.')»,\n  ship: z.string()«\n    .describe('Ship.')¦»,\n  «days¦days: days.describe(\"It's days.\")»,\n}, run);",
        "{name: 'get_tide', «description: 'Tide.',¦» parameters: {type: 'object', properties: {port: {«¦description: 'A port.'»}, ship: {«description: 'Ship.'¦»}, days: {«¦description: \"It's days.\"»}}}}",
    );
}

#[test]
fn constraints_go_where_the_type_still_has_its_methods() {
    let code = "a: z.«string()¦enum(['x', 'y'])».optional(), b: z.number().int().max(«5¦9», 'Too many')«¦.min(1)».default(2), \
        c: z.string()«¦.regex(/^\\d+$/)».describe('C.'), d: z.array(z.string()«¦.url()»)«.min(1)¦»";
    let schemas = "a: {type: 'string'«¦, enum: ['x', 'y']»}, b: {type: 'integer', «maximum: 5¦minimum: 1, maximum: 9»}, \
        c: {type: 'string', description: 'C.'«¦, pattern: '^\\\\d+$'»}, d: {type: 'array', items: {type: 'string'«¦, format: 'uri'»}«, minItems: 1¦»}";
    assert_eq!(in_version(3, code, schemas), [""; 0]);
}

#[test]
fn a_format_is_written_so_that_each_version_gives_just_that() {
    let date = "day: {type: 'string'«¦, format: 'date'»}";
    assert_eq!(in_version(3, "day: z.string()«¦.date()»", date), [""; 0]);
    assert_eq!(in_version(4, "day: z.string()«¦.meta({ format: 'date' })»", date), [""; 0]);
    left("a.ts", &format!("{TIDE}{{ day: z.string() }}, run);"), &tide(date), "exactly this schema");
    assert_eq!(in_version(3, "to: z.string()", "to: {type: 'string'«¦, pattern: 'a/b'»}").len(), 1);
}

#[test]
fn what_the_handler_receives_stays_with_what_depends_on_it() {
    let left = in_version(
        4,
        "port: z.string()«¦.describe('A.')»",
        "port: {«type: 'string'¦type: 'integer', minimum: 1, default: 2, description: 'A.'»}",
    );
    assert_eq!(left.len(), 3);
    assert!(
        left[0].contains("handler receives") && left[1].contains("goes with the change to `type`"),
        "{left:?}"
    );
}

#[test]
fn what_is_shared_is_written_once_if_all_agree_and_else_at_the_place_of_use() {
    let both = |first: &str, second: &str| {
        let port = |new| format!("port: {{type: 'string', description: '«Port.¦{new}»'}}");
        format!("{}, {}", tide(&port(first)), named("get_wind", &port(second)))
    };
    let file = |shared: &str, own: &str, other: &str| {
        format!("{shared};\n{TIDE}{own}, run);\ns.tool('get_wind', 'Tide.', {other}, run);")
    };
    let (shape, object) = (
        "const P = { port: z.string().describe('Port.') }",
        "const P = z.object({ port: z.string().describe('Port.') })",
    );
    written("a.ts", &file(&shape.replace("Port.", "«Port.¦New.»"), "P", "{ ...P }"), &both("New.", "New."));
    for (shared, own, other) in [
        (shape, "«P¦{ ...P, port: P.port.describe('New.') }»", "P"),
        (shape, "{ ...P, «¦port: P.port.describe('New.'), »x: z.any() }", "P"),
        (object, "«P.shape¦{ ...P.shape, port: P.shape.port.describe('New.') }»", "P.shape"),
        (object, "toSchema(P«¦.extend({\n  port: P.shape.port.describe('New.'),\n})»)", "P.strict()"),
        (object, "P.extend({ x: z.any()«¦, port: P.shape.port.describe('New.')» })", "P"),
        (
            "const P = z.string().describe('Port.')",
            "{ port: P.optional()«¦.describe('New.')» }",
            "{ port: P }",
        ),
        (
            "const T = 'Port.'",
            "{ port: z.string().describe(«T¦'New.'») }",
            "{ port: z.string().describe(T) }",
        ),
        ("const p = (t) => z.string().describe(t)", "{ port: p('«Port.¦New.»') }", "{ port: p('Port.') }"),
        (
            "function p() { return { port: z.string().describe('Port.') } }",
            "{ ...p()«¦, port: p().port.describe('New.')» }",
            "p()",
        ),
    ] {
        written("a.ts", &file(shared, own, other), &both("New.", "Port."));
        // A tool that the project does not have shares it just as well.
        written(
            "a.ts",
            &file(shared, own, other),
            &tide("port: {type: 'string', description: '«Port.¦New.»'}"),
        );
    }
}

#[test]
fn a_result_or_a_message_keeps_the_text_that_it_shares() {
    let port = tide("port: {description: '«Port.¦New.»'}");
    written(
        "a.ts",
        "const P = z.string().describe('Port.');\ns.registerTool('get_tide', { description: 'Tide.', inputSchema: { port: P«¦.describe('New.')» }, outputSchema: { port: P } }, run);",
        &port,
    );
    written(
        "a.ts",
        &format!("const T = 'Port.'; log(T);\n{TIDE}{{ port: z.string().describe(«T¦'New.'») }}, run);"),
        &port,
    );
}

#[test]
fn imports_default_exports_and_factories_are_followed() {
    let files = [
        (
            "src/web/params.ts",
            "import { z } from 'zod';\nconst params = z.object({ port: z.string()«¦.describe('New.')» });\nexport default params;",
        ),
        (
            "src/web/index.ts",
            "import p from './params.js';\nimport { TEXT as description } from '@/texts';\nexport const name = 'get_tide';\nexport default { name, description, inputSchema: p.shape };",
        ),
        ("src/texts/index.ts", "export * from './all';"),
        ("src/texts/all.ts", "export const TEXT = `\n  «Tide.¦High.»\n`.trim();"),
    ];
    let tool = tide("port: {«¦description: 'New.'»}").replace("Tide.", "«Tide.¦High.»");
    assert_eq!(left_with(&files, &tool, |_| {}), [""; 0]);
    for file in [
        "export const make = () => tool({ description: '«Tide.¦High.»', inputSchema: z.object({ port: z.string()«¦.describe('New.')» }) });\nrun({ tools: { get_tide: make() } });",
        "function add(name, text) { s.registerTool(name, { description: text, inputSchema: { port: z.string()«¦.describe('New.')» } }, run) }\nadd('get_tide', '«Tide.¦High.»');",
        "tool(run, { name: 'get_tide', description: '«Tide.¦High.»', schema: z.object({ port: z.string()«¦.describe('New.')» }) });",
        "const S = z.object({ port: z.string()«¦.describe('New.')» }); parseToolInput(given, S);\ns.registerTool('get_tide', { description: '«Tide.¦High.»', inputSchema: S }, run);",
        "class Tide { name = 'get_tide'; description = ['«Tide.¦High.»'].join('\\n'); constructor() { super({ inputSchema: z.object({ port: z.string()«¦.describe('New.')» }) }) } }",
        "s.tool(`${prefix}tide`, '«Tide.¦High.»', { port: z.string()«¦.describe('New.')» }, run);",
        "x = { name: 'get_tide', description: '«Tide.¦High.»', parameters: Type.Object({ port: Type.String({ minLength: 1«¦, description: 'New.'» }) }) }",
    ] {
        written("a.ts", file, &tool);
    }
}

#[test]
fn a_template_is_written_only_around_what_it_is_filled_with() {
    let tool = |new: &str| format!("{{name: 'get_tide', description: '«Up to 5 tides.¦{new}»'}}");
    let file = |text: &str| format!("x = {{ name: 'get_tide', description: `{text}` }}");
    written("a.ts", &file("«Up to¦At most» ${max} «tides.¦times.»"), &tool("At most 5 times."));
    for new in ["Some tides.", "Up to 50 tides.", "From 5 to 5 times."] {
        left("a.ts", &file("Up to ${max} tides."), &tool(new), "built when the code runs");
    }
}

#[test]
fn names_that_lead_in_a_circle_end() {
    let file = format!(
        "let a = b.extend({{ ...a.shape }}), b = a.merge(a); const f = () => f();\n{TIDE}{{ ...a, port: f() }}, run);"
    );
    left("a.ts", &file, &tide("port: {«¦description: 'New.'»}"), "cannot be followed");
}

#[test]
fn of_two_schemas_the_one_with_the_tools_parameters_counts() {
    let file = "const A = z.object({ port: z.string(), key: z.string() }), B = z.object({ port: z.string()«¦.describe('New.')» });\nconst S = isHosted ? A : B;\nadd({ name: 'get_tide', description: 'Tide.', parameters: S });";
    written("a.ts", file, &tide("port: {«¦description: 'New.'»}"));
}

#[test]
fn descriptions_that_the_code_adds_to_are_left_even_where_it_added_nothing() {
    let file = "all = [{ name: 'a', description: 'A.' }, { name: 'b', description: 'B.' }, { name: 'c', description: 'C.' }]";
    let tools = "{name: 'a', description: 'A. Reads.'}, {name: 'b', description: 'B. Reads.'}, {name: 'c', description: '«C.¦New.»'}";
    left("a.ts", file, tools, "adds to its tools' descriptions");
}

#[test]
fn a_tool_that_is_both_listed_and_registered_is_overridden_in_both_places() {
    let file = "const name = 'get_tide', description = 'Tide.', P = { port: z.string() };\nexport default { name, description, inputSchema: «P¦{ ...P, port: P.port.describe('New.') }» };\n\
        s.registerTool(name, { description, inputSchema: «P¦{ ...P, port: P.port.describe('New.') }» }, run);\ns.tool('get_wind', 'Wind.', P, run);";
    written("a.ts", file, &tide("port: {«¦description: 'New.'»}"));
}
