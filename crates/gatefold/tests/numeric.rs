//! The stock jobs on numeric tables, through the binary.

#[expect(dead_code, reason = "these tests need only some of it")]
mod support;

use std::fs::{self, File};
use std::path::Path;

use serde_json::Value;
use support::{Folder, Ran};

const POINTS: &str = "x,y,name\n0,0,a\n0,1,b\n10,10,c\n10,11,d\n5,5.5,e\n";

fn folder(files: &[(&str, &str)]) -> Folder {
    let folder = Folder::new();
    files.iter().for_each(|(name, text)| folder.write(name, text));
    folder
}

/// A folder with one of the real tables, unless there are none.
fn real(name: &str) -> Option<Folder> {
    let Some(data) = std::env::var_os("GATEFOLD_DATA") else {
        eprintln!("skipped: GATEFOLD_DATA is not set");
        return None;
    };
    let text = fs::read_to_string(Path::new(&data).join("tables").join(name)).unwrap();
    Some(folder(&[(name, &text)]))
}

/// Writes `start.csv`: the header, and `count` rows that are `step` apart.
fn start_from(folder: &Folder, name: &str, step: usize, count: usize) {
    let text = folder.read(name);
    let lines = text.lines().take(1).chain(text.lines().skip(1).step_by(step).take(count));
    folder.write("start.csv", lines.collect::<Vec<_>>().join("\n"));
}

fn column(output: &str, name: &str) -> Vec<f64> {
    let mut rows = output.lines().map(|line| line.split('\t'));
    let at = rows.next().unwrap().position(|heading| heading == name).unwrap();
    rows.map(|mut row| row.nth(at).unwrap().parse().unwrap()).collect()
}

fn entries(output: &str) -> Vec<f64> {
    output.split_whitespace().map(|cell| cell.parse().unwrap()).collect()
}

fn stat(folder: &Folder, name: &str) -> f64 {
    serde_json::from_str::<Value>(&folder.read("stats.json")).unwrap()[name].as_f64().unwrap()
}

#[track_caller]
fn close(found: &[f64], expected: &[f64], share: f64) {
    let near = found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= share * b.abs());
    assert!(near && found.len() == expected.len(), "{found:?} is not {expected:?}");
}

#[track_caller]
fn refused(ran: Ran, message: &str) {
    assert!(
        ran.code == Some(1) && ran.stdout.is_empty() && ran.stderr.contains(message),
        "{ran:?}"
    );
}

fn npy(kind: &str, fortran: bool, shape: &str, values: &[u8]) -> Vec<u8> {
    let order = if fortran { "True" } else { "False" };
    let header = format!("{{'descr': '{kind}', 'fortran_order': {order}, 'shape': {shape}, }}");
    [b"\x93NUMPY\x01\x00\x76\x00", format!("{header:117}\n").as_bytes(), values].concat()
}

#[test]
fn iris_gives_scikit_learns_clusters_and_numpys_variances() {
    let Some(folder) = real("iris.csv") else { return };
    start_from(&folder, "iris.csv", 50, 3);
    let out = folder.gatefold("run kmeans iris.csv -k 3 --init start.csv --stats stats.json").ok();
    assert_eq!(column(&out, "size"), [50.0, 62.0, 38.0]);
    close(&[stat(&folder, "inertia")], &[78.8514414], 1e-6);
    let variances = column(&folder.gatefold("run pca iris.csv").ok(), "variance");
    close(&variances, &[4.22824170603, 0.242670747929, 0.0782095000429, 0.0238350929734], 1e-11);
}

#[test]
fn diamonds_give_scikit_learns_inertia_and_fit() {
    let Some(folder) = real("diamonds.csv") else { return };
    start_from(&folder, "diamonds.csv", 3000, 16);
    // Seven points are equally far from two starting centres, and their rounding to binary decides
    // where they go. Giving them to the lower clusters would make the inertia 104,287.
    let options = "--columns depth,table,x,y --init start.csv --iterations 20 --tolerance 0";
    folder.gatefold(&format!("run kmeans diamonds.csv -k 16 {options} --stats stats.json")).ok();
    close(&[stat(&folder, "inertia"), stat(&folder, "iterations")], &[104_275.397, 20.0], 1e-8);
    let fit =
        folder.gatefold("run regress diamonds.csv --target price --columns carat,depth,table");
    let expected = [13003.4405242, 7858.77050994, -151.236346886, -104.472780159];
    close(&column(&fit.ok(), "estimate"), &expected, 1e-11);
}

#[test]
fn norris_gives_the_certified_values() {
    let Some(folder) = real("norris.csv") else { return };
    let out = folder.gatefold("run regress norris.csv --target y --stats stats.json").ok();
    close(&column(&out, "estimate"), &[-0.262323073774029, 1.00211681802045], 1e-14);
    close(&column(&out, "std_error"), &[0.232818234301152, 0.000429796848199937], 1e-14);
    close(&[stat(&folder, "r_squared")], &[0.999993745883712], 1e-14);
}

#[test]
fn an_ill_conditioned_fit_is_exact() {
    // The residuals are a fourth difference, which is orthogonal to every cubic.
    let rows = (0..20i64).map(|at| {
        let (x, residual) = (10_000 + at, [1, -4, 6, -4, 1][at as usize % 5]);
        let y = 7 - 3 * x + 2 * x * x + x * x * x + 1000 * residual;
        format!("{x},{}e-3,{},{y}e-1\n", x * x, x * x * x)
    });
    let folder = folder(&[("t.csv", &format!("a,b,c,y\n{}", rows.collect::<String>()))]);
    let out = folder.gatefold("run regress t.csv --target y").ok();
    assert_eq!(column(&out, "estimate"), [0.7, -0.3, 200.0, 0.1]);
}

#[test]
fn a_wide_fit_has_exact_zeros() {
    let mut rng = fastrand::Rng::with_seed(1);
    let row = |_| {
        let mut row = Vec::from_iter((0..40).map(|_| f64::from(rng.i32(..))));
        row.push(7.0 + 2.0 * row[3] - row[30]);
        row
    };
    let folder = Folder::new();
    write_array(&folder, "t.npy", &Vec::from_iter((0..100).flat_map(row)), 41);
    let out = folder.gatefold("run regress t.npy --target 40").ok();
    let mut expected = [0.0; 41];
    (expected[0], expected[4], expected[31]) = (7.0, 2.0, -1.0);
    assert_eq!(column(&out, "estimate"), expected);
    assert_eq!(column(&out, "std_error"), [0.0; 41]);
    refused(folder.gatefold("run regress t.npy --target 0"), "`40` is collinear with `3`, `30`,");
}

#[test]
fn large_whole_floats_keep_their_last_digits() {
    let folder = folder(&[("t.csv", "1000000320,1\n1000000064,2\n1000000128,5\n")]);
    let floats = [1e9 + 320.0, 1.0, 1e9 + 64.0, 2.0, 1e9 + 128.0, 5.0].map(f32::to_le_bytes);
    folder.write("t.npy", npy("<f4", false, "(3, 2)", floats.as_flattened()));
    assert_eq!(folder.gatefold("run pca t.npy").ok(), folder.gatefold("run pca t.csv").ok());
}

#[test]
fn floats_of_17_digits_keep_them() {
    let mut rng = fastrand::Rng::with_seed(1);
    let rows = (0..2000).map(|row| {
        let (a, b) = (rng.f64() * 1e9, (rng.f64() - 0.5) * 1e-7);
        format!("{row},{a},{b:e},{}\n", 3.0 + 2e-9 * a - 5e7 * b)
    });
    let folder = folder(&[("t.csv", &format!(",a,b,y\n{}", rows.collect::<String>()))]);
    let ran = folder.gatefold("run regress t.csv --target y");
    close(&column(&ran.ok(), "estimate"), &[3.0, 2e-9, -5e7], 1e-12);
    refused(folder.gatefold("run regress t.csv --target a --columns b,y,b"), "collinear with `b`,");
}

#[test]
fn a_small_variance_keeps_its_digits() {
    let folder = folder(&[("t.csv", "a,b\n-1e5,-0.3\n-1e5,-0.1\n1e5,0.1\n1e5,0.3\n")]);
    let out = folder.gatefold("run pca t.csv").ok();
    close(&column(&out, "variance"), &[4e10 / 3.0, 0.04 / 3.0], 1e-10);
}

#[test]
fn degenerate_tables_give_a_result_or_a_reason() {
    let folder = folder(&[
        ("t.csv", "a,b,same,y\n1,2,7,1\n2,4,7,3\n3,6,7,2\n4,8,7,5\n"),
        ("odd.csv", "a,same,y\n0.1,7.3,1\n2.3,7.3,3\n7,7.3,2\n"),
        ("one.csv", "a,y\n1,2\n"),
        ("none.csv", "a,y\n"),
        ("twins.csv", "a,y\n1,2\n1,2\n1,2\n"),
    ]);
    for (arguments, reason) in [
        ("regress t.csv --target y", "`b` is collinear with `a`"),
        ("regress t.csv --target y --columns a,same", "`same` is constant"),
        ("regress odd.csv --target y", "`same` is constant"),
        ("regress one.csv --target y", "at least 2 rows"),
        ("pca t.csv --standardize", "leave `same` out"),
        ("pca one.csv", "at least 2 rows"),
        ("pca none.csv", "no rows"),
        ("pca twins.csv", "every column is constant"),
        ("kmeans one.csv -k 2", "need 2 rows"),
        ("kmeans t.csv -k 2 --columns a,y --init twins.csv", "has 3 rows"),
        ("matmul t.csv one.csv", "shapes do not match"),
    ] {
        refused(folder.gatefold(&format!("run {arguments}")), reason);
    }
    for (arguments, told) in [
        ("regress t.csv --target same --columns a", "target is constant"),
        ("pca t.csv", "numeric columns"),
        ("kmeans twins.csv -k 3 --standardize", "are empty"),
        ("kmeans t.csv --columns a,y --init twins.csv --iterations 0", "are empty"),
    ] {
        let ran = folder.gatefold(&format!("run {arguments}"));
        assert!(ran.stderr.contains(told) && !ran.stdout.contains("NaN"), "{ran:?}");
        ran.ok();
    }
}

#[test]
fn a_bad_cell_is_placed() {
    for (row, reason) in [
        ("3,", "t.csv, line 5, column `b`: the value is missing"),
        ("3,NaN", "line 5, column `b`: the value is missing"),
        ("3,-inf", "line 5, column `b`: `-inf` is not a finite number"),
        ("3,4x", "line 5, column `b`: `4x` is not a number"),
        ("3", "line 5: the row has 1 field,"),
        ("3,\"4", "line 5: a quote is not closed"),
    ] {
        for end in ["\n", "\r\n", "\r"] {
            let text = ["a,b", "1,2", "", "2,\"5\"", row].join(end);
            refused(folder(&[("t.csv", &text)]).gatefold("run pca t.csv"), reason);
        }
    }
}

#[test]
fn kmeans_labels_rows_and_gives_ties_to_the_lower_cluster() {
    let folder = folder(&[("t.csv", POINTS), ("start.csv", "y,x\n0.5,0\n10.5,10\n")]);
    let mut command = folder.command("run kmeans - --init start.csv --labels l --split-size 16");
    let out = Ran::of(command.stdin(File::open(folder.path("t.csv")).unwrap())).ok();
    assert_eq!(folder.read("l"), "cluster\n0\n0\n1\n1\n0\n");
    close(&column(&out, "x"), &[5.0 / 3.0, 10.0], 1e-15);
}

#[test]
fn kmeans_takes_as_many_columns_as_a_small_picture_has_pixels() {
    let row =
        |value: u32| Vec::from_iter((0..1024).map(|at| (value + at).to_string())).join(",") + "\n";
    let folder = folder(&[("t.csv", &[0, 2, 100, 104].map(row).concat())]);
    let mut centres = column(&folder.gatefold("run kmeans t.csv -k 2 --interpret").ok(), "783");
    centres.sort_by(f64::total_cmp);
    assert_eq!(centres, [784.0, 885.0]);
}

#[test]
fn a_skipped_row_is_counted_and_keeps_its_line_among_the_labels() {
    let folder =
        folder(&[("t.csv", "x;y\nNA;1\n0,5;0\n;2\n9,5;9\n3;\n"), ("start.csv", "0,0\n9,9\n")]);
    let ran = folder.gatefold("run kmeans t.csv --init start.csv --labels l --missing skip");
    assert!(ran.stderr.contains("note: skipped 3 rows with a missing value in t.csv"), "{ran:?}");
    assert_eq!(column(&ran.ok(), "x"), [0.5, 9.5]);
    assert_eq!(folder.read("l"), "cluster\nNA\n0\nNA\n1\nNA\n");
    refused(folder.gatefold("run matmul t.csv start.csv --missing skip"), "none can be skipped");
}

#[test]
fn kmeans_keeps_a_column_that_is_100_000_times_smaller() {
    let folder = folder(&[("t.csv", "a,b\n0,1.25\n2,1.5\n99998,1.75\n100000,2\n")]);
    let mut centres = column(&folder.gatefold("run kmeans t.csv -k 2").ok(), "b");
    centres.sort_by(f64::total_cmp);
    assert_eq!(centres, [1.375, 1.875]);
    let ran = folder.gatefold("run kmeans t.csv -k 2 --bits 24");
    assert!(ran.stderr.contains("under 1,000 steps for `b`"), "{ran:?}");
}

#[test]
fn an_outlier_neither_moves_the_other_centres_nor_stops_them_early() {
    for outlier in ["999999999", "-1e18", "3.4e38"] {
        let points = format!("x\n1.1\n1.2\n1.3\n51.1\n51.2\n51.3\n{outlier}\n");
        let start = format!("x\n1.1\n1.2\n{outlier}\n");
        let folder = folder(&[("t.csv", &points), ("start.csv", &start)]);
        for option in ["", " --standardize"] {
            let job = format!("run kmeans t.csv --init start.csv --interpret{option}");
            let out = folder.gatefold(&format!("{job} --stats stats.json")).ok();
            close(&column(&out, "x"), &[1.2, 51.2, outlier.parse().unwrap()], 1e-10);
            if option.is_empty() {
                close(&[stat(&folder, "inertia")], &[0.04], 1e-10);
            }
        }
    }
    let folder = folder(&[("t.csv", "x\n1\n2\n3\n4\n1e150\n")]);
    refused(folder.gatefold("run kmeans t.csv -k 3"), "too few digits of `x`");
}

/// Writes an array of 64-bit floats.
fn write_array(folder: &Folder, name: &str, values: &[f64], columns: usize) {
    let bytes: Vec<u8> = values.iter().flat_map(|x| x.to_le_bytes()).collect();
    let shape = format!("({}, {columns})", values.len() / columns);
    folder.write(name, npy("<f8", false, &shape, &bytes));
}

#[test]
fn a_large_table_has_short_coordinates_only_if_they_suffice() {
    let (rows, k, mut rng) = (33_000, 256, fastrand::Rng::with_seed(1));
    let plain: Vec<f64> = (0..2 * rows).map(|_| rng.f64()).collect();
    let folder = Folder::new();
    let run = |points: &[f64], option: &str| {
        write_array(&folder, "t.npy", points, 2);
        write_array(&folder, "start.npy", &points[..2 * k], 2);
        folder.gatefold(&format!("run kmeans t.npy --init start.npy --iterations 1{option}")).ok()
    };
    let exact = run(&plain, " --exact");
    assert_eq!(run(&plain, ""), run(&plain, " --bits 24"));
    assert_ne!(run(&plain, ""), exact);
    // The first point is now an outlier, and the others are as tight as 24 bits cannot show.
    let mut spoilt = plain.clone();
    spoilt[0] = 1e6;
    assert_eq!(run(&spoilt, ""), run(&spoilt, " --exact"));
    assert_eq!(column(&run(&spoilt, ""), "0")[0], 1e6);
}

#[test]
fn a_fit_keeps_its_digits_beside_an_outlier() {
    let rows = [(0.1, 1.2), (0.25, 1.5), (0.7, 2.4), (1e15, 2e15 + 1.0)];
    let text: String = rows.map(|(x, y)| format!("{x},{y}\n")).concat();
    let folder = folder(&[("t.csv", &format!("x,y\n{text}"))]);
    let out = folder.gatefold("run regress t.csv --target y --interpret").ok();
    assert_eq!(column(&out, "estimate"), [1.0, 2.0]);
}

#[test]
fn a_variance_that_is_left_when_columns_cancel_keeps_its_digits() {
    // The points are (1, 1) times 1e6 and (1, -1) times 1e-6, with either sign.
    let text = "a,b\n1e6,1e6\n-1e6,-1e6\n1e-6,-1e-6\n-1e-6,1e-6\n";
    let folder = folder(&[("t.csv", text)]);
    let variances = |option| {
        column(&folder.gatefold(&format!("run pca t.csv --interpret{option}")).ok(), "variance")
    };
    close(&variances(""), &[4e12 / 3.0, 4e-12 / 3.0], 1e-12);
    close(&variances(" --standardize"), &[2.0, 2e-24], 1e-12);
}

#[test]
fn a_table_that_is_rounded_too_far_asks_for_every_digit() {
    // Rows this long are rounded by default, and the first two columns differ by 1e-11 only.
    let (columns, mut rng) = (24, fastrand::Rng::with_seed(1));
    let mut values: Vec<f64> = (0..40 * columns).map(|_| rng.f64()).collect();
    values.chunks_mut(columns).for_each(|row| row[1] = row[0] + 1e-11 * row[1]);
    let folder = Folder::new();
    write_array(&folder, "t.npy", &values, columns);
    for job in ["run pca t.npy --interpret", "run regress t.npy --target 23 --interpret"] {
        refused(folder.gatefold(job), "add `--exact`");
        folder.gatefold(&format!("{job} --exact")).ok();
    }
}

#[test]
fn a_product_keeps_small_entries_and_what_is_left_when_terms_cancel() {
    let folder = folder(&[
        ("one.csv", "1.0,0.0\n0.0,1.0\n"),
        ("wide.csv", "1e9,-3e-200\n0.00000123456,7e100\n"),
        ("near.csv", "1000000000.1234567,1e9\n-1e-30,2e-30\n"),
        ("less.csv", "1.0\n-1.0\n"),
    ]);
    let product =
        |files| entries(&folder.gatefold(&format!("run matmul {files} --interpret")).ok());
    for files in ["one.csv wide.csv", "wide.csv one.csv"] {
        assert_eq!(product(files), [1e9, -3e-200, 0.00000123456, 7e100]);
    }
    assert_eq!(product("near.csv less.csv"), [0.1234567, -3e-30]);
}

#[test]
fn a_large_product_keeps_a_small_row_and_a_small_entry() {
    let (rows, width, mut rng) = (600, 450, fastrand::Rng::with_seed(1));
    let mut a: Vec<f64> = (0..rows * 2).map(|_| rng.f64()).collect();
    let mut b: Vec<f64> = (0..2 * width).map(|_| rng.f64()).collect();
    (a[0], a[1], a[2], b[width]) = (a[0] * 1e-14, a[1] * 1e-14, 0.0, b[width] * 1e-14);
    let folder = Folder::new();
    write_array(&folder, "a.npy", &a, 2);
    write_array(&folder, "b.npy", &b, width);
    let entry = |row: &[f64], at: usize| row[0] * b[at] + row[1] * b[width + at];
    let expected = a.chunks(2).flat_map(|row| (0..width).map(move |at| entry(row, at)));
    let found = entries(&folder.gatefold("run matmul a.npy b.npy").ok());
    close(&found, &Vec::from_iter(expected), 1e-12);
}

#[test]
fn every_format_of_a_matrix_gives_the_same_product() {
    let folder = folder(&[
        ("a.csv", "1,-2,3\n4,5,6\n"),
        ("a.tsv", "\u{feff}p\tq\tr\r\n1\t-2\t3\r\n4\t5\t6"),
        ("a.txt", "1.0e+00 -2.0e+00 3.0e+00\n4.0e+00 5.0e+00 6.0e+00\n"),
    ]);
    let floats = [1.0, -2.0, 3.0, 4.0, 5.0, 6.0].map(f64::to_le_bytes).concat();
    folder.write("c.npy", npy("<f8", false, "(2, 3)", &floats));
    let by_column = [1, 4, -2, 5, 3, 6].map(i16::to_be_bytes).concat();
    folder.write("f.npy", npy(">i2", true, "(2, 3)", &by_column));
    folder.write(
        "b.npy",
        npy("<f4", false, "(3,)", &[0.5, 10.0, -1.0].map(f32::to_le_bytes).concat()),
    );
    for a in ["a.csv", "a.tsv", "a.txt", "c.npy", "f.npy"] {
        assert_eq!(entries(&folder.gatefold(&format!("run matmul {a} b.npy")).ok()), [-22.5, 46.0]);
    }
    for (bytes, reason) in [
        (npy("<f8", false, "(3, 3)", &floats), "truncated"),
        (npy("<f8", true, "(3, 3)", &floats), "truncated"),
        (npy("<f8", false, "(1, 2, 3)", &floats), "shape"),
        (npy("<c16", false, "(3,)", &floats), "type"),
        (npy("<f8", false, "(1,)", &f64::NAN.to_le_bytes()), "row 0 (from 0), column `0`"),
    ] {
        folder.write("bad.npy", bytes);
        refused(folder.gatefold("run matmul bad.npy b.npy"), reason);
    }
}

#[test]
fn an_array_gives_what_its_text_does_however_it_is_read() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut draw = || (random.f32() - 0.5) * 10f32.powi(random.i32(-6..3));
    // More rows than the sample takes.
    let rows: Vec<[f32; 2]> = (0..40_000).map(|_| [draw(), draw()]).collect();
    let text: String = rows.iter().map(|[x, y]| format!("{x},{y}\n")).collect();
    let bytes: Vec<u8> = rows.as_flattened().iter().flat_map(|x| x.to_le_bytes()).collect();
    let folder = folder(&[("t.csv", &text)]);
    // Only a file with this ending is read again in place of a copy.
    for name in ["t.npy", "t.array"] {
        folder.write(name, npy("<f4", false, "(40000, 2)", &bytes));
    }
    for job in ["kmeans -k 2", "kmeans -k 2 --standardize", "pca"] {
        let run = |input| folder.gatefold(&format!("run {job} {input}")).ok();
        let expected = run("t.csv --threads 1");
        for input in ["t.csv --threads 3", "t.npy --threads 3 --split-size 5K", "t.array"] {
            assert_eq!(run(input), expected, "{job} {input}");
        }
    }
}

#[test]
fn a_product_in_slices_keeps_its_digits_at_any_scale() {
    let (inner, width, mut rng) = (70, 1001, fastrand::Rng::with_seed(2));
    let scale = |at: usize| 10f64.powi(at as i32 % 30);
    let a: Vec<f64> = (0..3 * inner).map(|at| rng.f64() * scale(at % inner)).collect();
    let b: Vec<f64> = (0..inner * width).map(|at| rng.f64() / scale(at / width)).collect();
    let folder = Folder::new();
    write_array(&folder, "a.npy", &a, inner);
    write_array(&folder, "b.npy", &b, width);
    let entry =
        |at| (0..inner).map(|k| a[at / width * inner + k] * b[k * width + at % width]).sum();
    let expected: Vec<f64> = (0..3 * width).map(entry).collect();
    close(&entries(&folder.gatefold("run matmul a.npy b.npy").ok()), &expected, 1e-12);
}

#[track_caller]
fn same_on_both(arguments: &str) {
    let folder = folder(&[("t.csv", POINTS), ("b.csv", "1.5,-2\n-0.25,3e5\n")]);
    let cpu = folder.gatefold(&format!("run {arguments}")).ok();
    assert_eq!(folder.gatefold(&format!("run {arguments} --on sim --split-size 32")).ok(), cpu);
}

#[test]
fn simulated_kmeans_is_the_same() {
    same_on_both("kmeans t.csv -k 2 --bits 16");
}

#[test]
fn simulated_moments_are_the_same() {
    same_on_both("regress t.csv --target y --columns x");
    same_on_both("pca t.csv");
}

#[test]
fn simulated_matmul_is_the_same() {
    same_on_both("matmul t.csv b.csv");
}

#[test]
#[ignore = "simulates many slices; scripts/long-tests runs it"]
fn simulated_matmul_slices_a_matrix_too_wide_for_the_chip() {
    // As one slice, it would have more calls of `emit` than hardware allows.
    let row =
        |factor: i32| Vec::from_iter((0..1100).map(|at: i32| (at * factor).to_string())).join(",");
    let folder = folder(&[("a.csv", "1,2\n-3,4\n"), ("b.csv", &[row(1), row(-7)].join("\n"))]);
    let ran = folder.gatefold("run matmul a.csv b.csv --on sim");
    assert!(!ran.stderr.contains("warning"), "{}", ran.stderr);
    let expected =
        [-13, -31].into_iter().flat_map(|sum| (0..1100).map(move |at| f64::from(at * sum)));
    assert_eq!(entries(&ran.ok()), Vec::from_iter(expected));
}

#[test]
fn a_matrix_loses_no_row_of_missing_values_unless_it_is_told_to() {
    let folder = folder(&[("a.csv", "1,2\n,\n3,4\n , \n")]);
    let refused = folder.gatefold("run matmul a.csv a.csv");
    assert!(refused.code == Some(1) && refused.stderr.contains("line 2"), "{}", refused.stderr);
    let product = folder.gatefold("run matmul a.csv a.csv --drop-lines 2").ok();
    assert_eq!(entries(&product), [7.0, 10.0, 15.0, 22.0]);
}

#[test]
fn matmul_takes_the_chosen_columns_of_its_first_matrix() {
    let folder = folder(&[("a.csv", "x,y,z\n1,2,3\n"), ("b.csv", "10\n1\n")]);
    assert_eq!(entries(&folder.gatefold("run matmul a.csv b.csv --columns z,x").ok()), [31.0]);
}
