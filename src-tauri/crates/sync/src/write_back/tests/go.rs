//! Go's option calls, struct tags and raw strings.

use super::*;

fn file(code: &str) -> String {
    format!("package tides\n\n{code}\n")
}

#[test]
fn options_come_and_go_and_a_raw_string_keeps_its_lines() {
    let code = "var tide = mcp.NewTool(\"get_tide\",\n\tmcp.WithDescription(`«Tide.¦One.\nRun ` + \"`\" + `it.»`),\n\tmcp.WithString(\"port\",\n\t\tmcp.Required(),\n«¦\t\tmcp.Description(\"New.\"),\n\t\tmcp.Enum(\"a\", \"b\"),\n»\t),\n\tmcp.WithNumber(\"days\"«,\n\t\tmcp.Description(\"Days.\")¦»),\n)";
    let tool = tide("port: {«¦description: 'New.', enum: ['a', 'b']»}, days: {«description: 'Days.'¦»}");
    written("a.go", &file(code), &tool.replace("Tide.", "«Tide.¦One.\\nRun `it.»"));
}

#[test]
fn a_tag_is_spelt_as_the_library_reads_it() {
    let tool = tide("port: {description: '«Port.¦A, \"b\" `c`»'}, days: {«¦description: 'New.'»}");
    let code = |port: &str, days: &str, registration: &str| {
        file(&format!(
            "type Base struct {{\n\tDays int `json:\"days\"«¦ {days}»`\n}}\ntype Input struct {{\n\tBase\n\tPort string `json:\"port,omitempty\" {port}`\n}}\nfunc run(ctx context.Context, input *Input) {{}}\n{registration}"
        ))
    };
    let (escaped, plain) = ("«Port.¦A\\\\, \\\"b\\\" \\x60c\\x60»", "«Port.¦A, \\\"b\\\" \\x60c\\x60»");
    let item = format!("jsonschema:\"required,description={escaped},minLength=1\"");
    written(
        "a.go",
        &code(&item, "jsonschema:\"description=New.\"", "var t = lib.MustTool(\"get_tide\", \"Tide.\", run)"),
        &tool,
    );
    let options =
        "var t = mcp.NewTool(\"get_tide\", mcp.WithDescription(\"Tide.\"), mcp.WithInputSchema[Input]())";
    written(
        "a.go",
        &code(&format!("jsonschema_description:\"{plain}\""), "jsonschema_description:\"New.\"", options),
        &tool,
    );
    let sdk =
        "func main() { mcp.AddTool(server, &mcp.Tool{Name: \"get_tide\", Description: \"Tide.\"}, run) }";
    let with_import = code(&format!("jsonschema:\"{plain}\""), "jsonschema:\"New.\"", sdk)
        .replace("tides\n", "tides\nimport \"github.com/modelcontextprotocol/go-sdk/mcp\"\n");
    written("a.go", &with_import, &tool);
}

#[test]
fn a_schema_may_be_a_struct_a_map_or_json_in_a_raw_string() {
    let tool = tide("port: {type: 'string'«¦, description: 'New.'»}");
    for schema in [
        "&jsonschema.Schema{Type: \"object\", Properties: map[string]*jsonschema.Schema{\"port\": {Type: \"string\"«¦, Description: \"New.\"»}}}",
        "map[string]any{\"type\": \"object\", \"properties\": map[string]any{\"port\": map[string]any{\"type\": \"string\"«¦, \"description\": \"New.\"»}}}",
        "json.RawMessage(`{\"type\": \"object\", \"properties\": {\"port\": {\"type\": \"string\"«¦, \"description\": \"New.\"»}}}`)",
    ] {
        written(
            "a.go",
            &file(&format!(
                "var t = mcp.Tool{{Name: \"get_tide\", Description: tr(\"KEY\", \"Tide.\"), InputSchema: {schema}}}"
            )),
            &tool,
        );
    }
}
