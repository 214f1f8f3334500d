//! Cost at the user's prices, from one run to many.

use serde_json::{Value, json};

use crate::log::Log;
use crate::support::{Home, sample};

/// The sample has 400 tokens of input, 30 of output and 300 read from the cache.
const PRICES: &str = "--set prices.m1.input=1000 --set prices.m1.output=10000 --set prices.m1.cache_read=100";

fn home_with(log: Log) -> Home {
    let home = Home::new();
    home.file("log", log.text());
    home.file("ci/report.json", home.run("render log").stdout);
    home
}

fn cost(home: &Home, words: &str) -> Value {
    home.run(&format!("render {words}")).json()["totals"]["cost"].clone()
}

#[test]
fn every_output_has_the_same_cost() {
    let home = home_with(sample());
    let expected = json!({"total": 0.73, "priced": 0.73, "unpriced": [], "lacks_usage": false});
    for input in ["log", "ci/report.json"] {
        for (command, pointer) in [
            ("render", "/totals/cost"),
            ("audit --format json", "/totals/cost"),
            ("compare log --format json", "/b/totals/cost"),
            ("scan --format ndjson", "/cost"),
            ("scan --format json", "/cost_by_model/m1"),
            ("scan --format json --by day", "/groups/0/totals/cost"),
        ] {
            let output = home.run(&format!("{command} {input} {PRICES}")).json();
            assert_eq!(output.pointer(pointer), Some(&expected), "{command} {input}");
        }
    }
    assert!(home.run(&format!("compare log log {PRICES}")).stdout.contains("Cost: 0.73\n"));
    assert_eq!(cost(&home, "log"), Value::Null);
}

#[test]
fn the_longest_name_that_fits_gives_the_price() {
    let home = home_with(Log::started().say("a").done());
    let priced = |flags: &str| cost(&home, &format!("log --set prices.*.input=1e4 {flags}"))["priced"].clone();
    let flags = ["", "--set prices.m*.input=2e4", "--set prices.m1*.input=2e4 --set prices.m1.input=3e4"];
    assert_eq!(flags.map(priced), [1.0, 2.0, 3.0]);
}

#[test]
fn what_has_no_price_is_never_free() {
    let home = home_with(sample());
    let unpriced = |flags: &str| {
        let cost = cost(&home, &format!("log {flags}"));
        assert!(cost["total"].is_null());
        cost["unpriced"].clone()
    };
    assert_eq!(unpriced("--set prices.m.input=1"), json!(["m1"]));
    assert_eq!(unpriced("--set prices.m1.input=1 --set prices.m1.output=0"), json!(["m1.cache_read"]));
    home.file("other", Log::with_header(json!({"id": "other"})).turn().say("a").done().text());
    home.file("ci/other/report.json", home.run(&format!("render other {PRICES}")).stdout);
    assert!(home.run("scan ci").stdout.contains("Cost: at least 0.20 (unpriced: m1)"));
}

#[test]
fn a_limit_that_cannot_be_told_is_unknown() {
    let home = home_with(sample());
    for input in ["log", "ci/report.json"] {
        let code = |flags: &str| home.run(&format!("check {input} {flags}")).code;
        assert_eq!(["0.73", "0.72"].map(|limit| code(&format!("{PRICES} --set gate.max_cost={limit}"))), [0, 5]);
        let partly = |limit| code(&format!("--set prices.m1.input=1000 --set gate.max_cost={limit}"));
        assert_eq!([partly("9"), partly("0.3"), code("--set gate.max_cost=9")], [6, 5, 6]);
    }
    let silent = home_with(Log::started().reply("a", Value::Null).done());
    assert_eq!(silent.run(&format!("check log {PRICES} --set gate.max_cost=9")).code, 6);
}

#[test]
fn a_stored_limit_is_judged_again_at_new_prices() {
    let home = home_with(sample());
    home.file("unpriced.json", home.run("render log --set gate.max_cost=1").stdout);
    home.file("priced.json", home.run(&format!("render log --set gate.max_cost=1 {PRICES}")).stdout);
    let code = |words: &str| home.run(&format!("check {words}")).code;
    assert_eq!([code("unpriced.json"), code(&format!("unpriced.json {PRICES}"))], [6, 0]);
    assert_eq!([code("priced.json"), code("priced.json --set prices.m1.input=9000")], [0, 5]);
}

#[test]
fn a_report_without_tokens_by_model_says_so() {
    let home = home_with(sample());
    let mut older = home.run("render log").json();
    older["stats"].as_object_mut().unwrap().remove("tokens_by_model");
    home.file("older.json", older.to_string());
    let ran = home.run(&format!("check older.json {PRICES} --set gate.max_cost=9"));
    assert!(ran.code == 6 && ran.stdout.contains("tokens by model are not all recorded"), "{}", ran.stdout);
}
