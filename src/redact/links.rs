//! The ways in which a name is joined to its value.

use super::pattern::Pattern;

#[derive(Clone, Copy, PartialEq)]
pub enum Link {
    /// `name: DB_PASSWORD` and then `value: …`; `key="ApiKey" value="…"`; `"password": {"value": "…"}`
    Sibling,
    /// `<password>…</password>`; `<key>Password</key><string>…</string>`
    Element,
    /// `password: str = "…"`
    Typed,
    /// `PASSWORD=…`; `**Password:** …`
    Assignment,
    /// `env.API_KEY ?? "…"`
    Fallback,
    /// `getenv("API_KEY", "…")`; `["--password", "…"]`
    NextArgument,
    /// `setPassword("…")`
    Setter,
    /// `| DB_PASSWORD | … |`
    Cell,
    /// `--password …`; `setx API_KEY …`; `the password is …`
    Space,
}

/// The first that matches after a name is its link.
#[rustfmt::skip]
static LINKS: [(Link, Pattern); 9] = [
    (Link::Sibling, Pattern::new(
        r#"(?i)^{close}(?: ?[:=])? ?[,{]?{space}(?:["']?(?:--)?(?:type|sensitive|secure|description|id)["']?[ \t]*[:= ][ \t]*(?:"[^"\n]*"|\w+),?{space}){0,3}(?:["']?(?:value|parametervalue|default)["']?[ \t]*[:=][ \t]*|--(?:value|secret-string)[ =])"#,
    )),
    (Link::Element, Pattern::new(r#"^(?:"?(?: [\w:]+="[^"\n]*")*>|</\w+>{space}<(?:string|value|td)>)(?:<!\[CDATA\[)?"#)),
    // Padded base64 ends in `=` too, so only a known type may touch it.
    (Link::Typed, Pattern::new(r"^(?:\??: *(?:[&\w'\[\]<>.?]+(?: \| \w+| str)* +|str|[sS]tring|\w+\[\w+\])| string )= *")),
    (Link::Assignment, Pattern::new(
        r"^{close}(?: \([\w ]{1,20}\)\**| for [\w@.-]+)?[ \t]*(?:[:?]=|::|=>|[=:]|(?u:：))(?:\*\*[ \t]|</(?:b|strong)>| !!\w+ )?[ \t]*",
    )),
    (Link::Fallback, Pattern::new(r"^{close}\)? (?:\|\||\?\?|or) ")),
    (Link::NextArgument, Pattern::new(r#"^["'],{space}"#)),
    (Link::Setter, Pattern::new(r"^\(")),
    (Link::Cell, Pattern::new(r"^{close}[ \t]*(?:\||(?u:│))[ \t]*")),
    (Link::Space, Pattern::new(r#"^["']?[ \t]+(?:is:? )?"#)),
];

/// The link after the name that ends at `name_end`, and where its value starts.
pub fn after(text: &str, name_end: usize) -> Option<(Link, usize)> {
    LINKS.iter().find_map(|(link, pattern)| Some((*link, pattern.end_from(text, name_end)?)))
}
