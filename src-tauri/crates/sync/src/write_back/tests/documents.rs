//! Schemas that are written out: in code, in lists of tools and in OpenAPI.

use super::*;

const CHANGED: &str = "{name: 'get_tide', parameters: {type: 'object', properties: {port: {type: '«string¦integer»'«, title: 'P'¦»}«¦, ship: {type: 'boolean', default: true}»}, required: ['port'«¦, 'ship'»]}}";

#[test]
fn a_literal_schema_takes_any_change_in_its_own_syntax() {
    for (path, marked) in [
        (
            "a.json",
            r#"[{"name": "get_tide", "parameters": {"type": "object", "properties": {"port": {"type": "«string¦integer»"«, "title": "P"¦»}«¦, "ship": {"type": "boolean", "default": true}»}, "required": ["port"«¦, "ship"»]}}]"#,
        ),
        (
            "a.py",
            "Tool(name='get_tide', inputSchema={\n  'type': 'object',\n  'properties': {\n    'port': dict(type='«string¦integer»'«, title='P'¦»),  # Here.\n«¦    'ship': {\n      'type': 'boolean',\n      'default': True,\n    },\n»  },\n  'required': ['port'«¦, 'ship'»],\n})",
        ),
        (
            "a.js",
            "x = { name: 'get_tide', inputSchema: { type: 'object', properties: { port: { type: '«string¦integer»'«, title: 'P'¦» }«¦, ship: { type: 'boolean', default: true }» }, required: ['port'«¦, 'ship'»] } }",
        ),
        (
            "a.yaml",
            "- name: get_tide\n  parameters:\n    type: object\n    properties:\n      port:\n        type: «string¦integer» # Here.\n«        title: P\n¦      ship:\n        type: boolean\n        default: true\n»    required:\n    - port«¦\n    - ship»\n",
        ),
    ] {
        written(path, marked, CHANGED);
        written(path, &marked.replace('\n', "\r\n"), CHANGED);
    }
}

#[test]
fn a_renamed_parameter_is_left_with_its_place_among_the_required() {
    let file = "x = { name: 'get_tide', inputSchema: { type: 'object', properties: { port: {} }, required: ['port'] } }";
    let tool = "{name: 'get_tide', parameters: {type: 'object', properties: {«port¦harbour»: {}}, required: ['«port¦harbour»']}}";
    assert_eq!(left_with(&[("a.js", file)], tool, |_| {}).len(), 4);
}

#[test]
fn a_shared_literal_is_overridden_at_the_place_of_use() {
    let tool = tide("port: {description: '«P.¦New.»'}, other: {description: 'P.'}");
    let js = "const P = { description: 'P.' };\nx = { name: 'get_tide', inputSchema: { type: 'object', properties: { port: «P¦{ ...P, description: 'New.' }», other: P } } }";
    written("a.js", js, &tool);
    let python = "P = {'description': 'P.'}\nALL = {'port': P, 'other': P}\nTool(name='get_tide', inputSchema={'type': 'object', 'properties': {**ALL}})";
    written("a.py", &python.replace("'port': P", "'port': «P¦{**P, 'description': 'New.'}»"), &tool);
}

/// Checks that the marked document changes from its first side to its second when its tools do.
#[track_caller]
fn openapi(marked: &str) {
    let [before, after] = sides(marked);
    let [old, new] = [&before, &after].map(|text| import(text, None).unwrap().project.tools);
    let plan = plan(&old, &new, &code(&[("api.yaml", &before)]));
    assert_eq!(Vec::from_iter(plan.left.iter().map(|edit| (&edit.pointer, &edit.why))), []);
    assert_eq!(plan.files[0][1].text, after);
}

#[test]
fn an_operation_is_written_as_its_version_of_openapi_spells_it() {
    openapi(
        "openapi: 3.0.3\npaths:\n  /tide:\n    get:\n      operationId: get_tide\n      summary: Tide.«¦\n      description: More.»\n      parameters:\n        - name: port\n          in: query\n          schema:\n            type: string«¦\n            nullable: true\n          required: true\n          description: A port.»\n        - {name: days, in: query, schema: {type: integer«¦, minimum: 0, exclusiveMinimum: true»}}«¦\n        - name: unit\n          in: query\n          schema:\n            type: string\n            enum:\n              - m\n              - ft»\n",
    );
    openapi(
        "openapi: 3.1.0\npaths:\n  /ships:\n    post:\n      requestBody:\n        required: true\n        content:\n          application/json:\n            schema: {$ref: '#/components/schemas/Ship'}\ncomponents:\n  schemas:\n    Name: {type: string, description: A name.}\n    Ship:\n      type: object\n      properties:\n        name:\n          $ref: '#/components/schemas/Name'«¦\n          description: Its name.»\n        owner:\n          $ref: '#/components/schemas/Name'«\n        tons: {type: integer}¦\n      required:\n        - name»\n",
    );
}

#[test]
fn a_component_that_two_operations_share_changes_only_if_both_do() {
    let document = |text: &str| {
        let operation = "{get: {parameters: [{$ref: '#/components/parameters/Port'}]}}";
        format!(
            "openapi: 3.0.3\npaths: {{/a: {operation}, /b: {operation}}}\ncomponents:\n  parameters:\n    Port: {{name: port, in: query, schema: {{type: string}}, description: {text}}}\n"
        )
    };
    openapi(&document("«One port.¦Any port.»"));
    let [old, mut new] =
        ["One port.", "Any port."].map(|text| import(&document(text), None).unwrap().project.tools);
    new[1] = old[1].clone();
    let plan = plan(&old, &new, &code(&[("api.yaml", &document("One port."))]));
    assert_eq!((plan.files.len(), &*plan.left[0].why), (0, "`get_b` takes it from the same place"));
}

#[test]
fn a_value_that_others_take_by_an_alias_or_a_spread_stays() {
    let yaml =
        "name: get_tide\nparameters: {type: object, properties: {a: {enum: &all [x, z]}, b: {enum: *all}}}";
    left("a.yaml", yaml, &tide("a: {enum: ['x'«, 'z'¦»]}, b: {enum: ['x', 'z']}"), "anchor");
    let js = "const a = { name: 'get_tide', description: 'Tide.' }, b = { ...a, name: 'get_wind' };";
    for new in ["New.", ""] {
        let tools =
            format!("{}, {}", tide("").replace("Tide.", &format!("«Tide.¦{new}»")), named("get_wind", ""));
        left("a.js", js, &tools, "`get_wind` takes it");
    }
}
