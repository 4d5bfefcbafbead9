//! What the compiler says about each job in `errors/`. Review changes with `cargo insta review`.

use gatefold_lang::{Source, compile};

#[test]
fn each_refused_job_gets_its_diagnostic() {
    insta::glob!("errors/*.rs", |path| {
        let name = path.file_name().unwrap().to_str().unwrap();
        let source = Source::new(name, &std::fs::read_to_string(path).unwrap());
        let Err(report) = compile(source, &[]) else { panic!("{name} compiled") };
        insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!("error", report.to_string());
        });
    });
}
