//! Each job in `examples/` prints what `expected.py` does, on the CPU and in simulation.

use fastrand::Rng;
use gatefold_tools::Tool;
use jiff::Timestamp;

use crate::prose;
use crate::support::{Folder, Ran};

pub const PYTHON: Tool =
    Tool { name: "python3", purpose: "this test", install: "run scripts/install-tools" };

/// Runs an example on the first file, with the others as its tables, and expects many rows. Each of
/// several tables is named as its file is.
#[track_caller]
fn agrees(name: &str, files: &[(&str, &[u8])], least_rows: usize) {
    let table = |(file, _): &(&str, _)| match file.split_once('.') {
        Some((name, _)) if files.len() > 2 => format!(" --table {name}={file}"),
        _ => format!(" --table {file}"),
    };
    let inputs = files[0].0.to_owned() + &String::from_iter(files[1..].iter().map(table));
    agrees_on(name, files, &inputs, least_rows);
}

/// Like [`agrees`], with these arguments to name the files.
#[track_caller]
fn agrees_on(name: &str, files: &[(&str, &[u8])], inputs: &str, least_rows: usize) {
    let folder = Folder::new();
    let job = format!("{}/../../examples/{name}.rs", env!("CARGO_MANIFEST_DIR"));
    folder.write("job.rs", std::fs::read(job).unwrap());
    files.iter().for_each(|(name, contents)| folder.write(name, contents));
    let mut python = PYTHON.command().unwrap();
    python.args(["-c", include_str!("expected.py"), name]);
    let expected = Ran::of(python.args(files.iter().map(|(name, _)| folder.path(name)))).ok();
    assert!(expected.lines().count() > least_rows, "{expected}");

    for back_end in ["cpu", "sim"] {
        folder.prints(&format!("job.rs {inputs} --on {back_end}"), &expected);
    }
}

fn pick<T: Copy>(rng: &mut Rng, options: &[T]) -> T {
    options[rng.usize(..options.len())]
}

/// The text, or now and then the mark of a missing value.
fn or_missing(rng: &mut Rng, text: impl ToString, missing: &str) -> String {
    if rng.u8(..6) == 0 { missing.to_owned() } else { text.to_string() }
}

#[test]
fn accounts_join_two_inputs() {
    let mut rng = Rng::with_seed(7);
    let mut customers = "id,name,since\n".to_owned();
    for id in (0..300).filter(|id| id % 7 > 0) {
        customers += &format!("{id},Customer {},{}\n", rng.u16(..), rng.u16(1990..2024));
    }
    let mut orders = "total,customer,placed\n".to_owned();
    for _ in 0..900 {
        let total = format!("{}.{:02}", rng.u16(..900), rng.u8(..100));
        let (total, customer) = (or_missing(&mut rng, total, ""), rng.u16(40..340));
        orders += &format!("{total},{customer},2024-03-{}\n", rng.u8(10..30));
    }
    let files = [("customers.csv", customers.as_bytes()), ("orders.csv", orders.as_bytes())];
    agrees_on("accounts", &files, "customers.csv orders.csv", 300);
}

#[test]
fn api_traffic_by_hour_and_status() {
    let (mut rng, mut log) = (Rng::with_seed(1), String::new());
    for _ in 0..2000 {
        let time = Timestamp::from_second(1_704_000_000 + rng.i64(0..150_000)).unwrap();
        let zone = pick(&mut rng, &["+0000", "-0700", "+0530"]);
        let time = format!("{} {zone}", time.strftime("%d/%b/%Y:%H:%M:%S"));
        let method = pick(&mut rng, &["GET", "POST", "OPTIONS"]);
        let path = pick(&mut rng, &["/api", "/api/users?id=7", "/ap", "/", "/v1/api/users"]);
        let (status, size) = (pick(&mut rng, &[200, 304, 404]), rng.u32(..));
        let size = or_missing(&mut rng, size, "-");
        log += &format!("192.0.2.1 - - [{time}] \"{method} {path} HTTP/1.1\" {status} {size}\n");
    }
    agrees("api_traffic", &[("access.log", log.as_bytes())], 100);
}

#[test]
fn sales_by_region_and_month() {
    let (mut rng, mut sales) = (Rng::with_seed(2), "date,store,price,quantity\n".to_owned());
    for _ in 0..2000 {
        let date = Timestamp::from_second(rng.i64(-40_000_000..70_000_000)).unwrap();
        let (store, quantity) = (rng.u8(1..=5), rng.i16(-2..40));
        let price = format!("{}.{}", rng.u32(..900), rng.u8(..100));
        let [price, quantity] = [price, quantity.to_string()].map(|n| or_missing(&mut rng, n, ""));
        sales += &format!("{},{store},{price},{quantity}\n", date.strftime("%F"));
    }
    sales += "2024-02-29,1,,3\n";
    let stores = "store,region\n1,North\n2,Südwest\n3,North\n5,East\n";
    agrees("sales", &[("sales.csv", sales.as_bytes()), ("stores.csv", stores.as_bytes())], 150);
}

#[test]
fn large_orders_in_their_order() {
    let (mut rng, mut orders) =
        (Rng::with_seed(6), "id,customer,price,quantity,discount\n".to_owned());
    for _ in 0..1000 {
        let (id, customer) = (rng.u64(..), pick(&mut rng, &["Ada", "Zoë", "Bo Chen"]));
        let (price, quantity) = (format!("{}.{}", rng.u32(..400), rng.u8(..100)), rng.u8(..9));
        orders += &format!("{id},{customer},{price},{quantity},0.{:02}\n", rng.u8(..30));
    }
    agrees("large_orders", &[("orders.csv", orders.as_bytes())], 200);
}

#[test]
fn latencies_by_method_and_size() {
    let (mut rng, mut spans) = (Rng::with_seed(7), "method,start,end\n".to_owned());
    for _ in 0..150 {
        let (method, start) = (pick(&mut rng, &["GET", "post", "Delete"]), rng.i64(0..1 << 50));
        let end = start + (rng.i64(0..1 << 40) >> rng.u32(..42));
        let [start, end] = [start, end].map(|it| Timestamp::from_microsecond(it).unwrap());
        spans += &format!("{method},{start:.6},{end:.6}\n");
    }
    agrees("latencies", &[("spans.csv", spans.as_bytes())], 20);
}

#[test]
fn local_revenue_by_nation() {
    let mut rng = Rng::with_seed(6);
    let mut table = |header: &str, rows: u32, cells: &dyn Fn(u32, &mut Rng) -> String| {
        let rows = (0..rows).map(|key| cells(key, &mut rng) + "\n");
        format!("{header}\n{}", String::from_iter(rows)).into_bytes()
    };
    let in_nation = |key, rng: &mut Rng| format!("{key},{}", rng.u8(..6));
    let items = table("l_orderkey,l_suppkey,l_extendedprice,l_discount", 3000, &|_, rng| {
        format!("{},{},{}.25,0.0{}", rng.u32(..220), rng.u32(..33), rng.u16(..), rng.u8(..10))
    });
    let orders = table("o_orderkey,o_custkey,o_orderdate", 200, &|key, rng| {
        format!("{key},{},{}-12-31", rng.u32(..55), rng.u16(1993..1996))
    });
    let nations = table("n_nationkey,n_name,n_regionkey", 6, &|key, _| {
        format!("{key},NATION {key},{}", u8::from(key != 2))
    });
    let files: [(&str, &[u8]); 6] = [
        ("items.csv", &items),
        ("orders.csv", &orders),
        ("customers.csv", &table("c_custkey,c_nationkey", 50, &in_nation)),
        ("suppliers.csv", &table("s_suppkey,s_nationkey", 30, &in_nation)),
        ("nations.csv", &nations),
        ("regions.csv", b"r_regionkey,r_name\n0,EUROPE\n1,ASIA\n"),
    ];
    agrees("local_revenue", &files, 4);
}

#[test]
fn sensors_by_channel() {
    let (mut rng, mut capture) = (Rng::with_seed(3), Vec::new());
    for tick in 0..5000u32 {
        let level = if tick == 77 { i16::MIN } else { rng.i16(..) >> rng.u32(..8) };
        capture.extend(tick.to_le_bytes());
        capture.extend((rng.u16(..24) * 1000).to_le_bytes());
        capture.extend(level.to_le_bytes());
    }
    agrees("sensors", &[("capture.bin", &capture)], 24);
}

#[test]
fn spread_by_group() {
    let (mut rng, mut samples) = (Rng::with_seed(5), "group,x\n".to_owned());
    for _ in 0..3000 {
        let x = (rng.f64() - 0.3) * 10f64.powi(rng.i32(-12..12));
        samples += &format!("g{},{x:e}\n", rng.u8(..30));
    }
    agrees("spread", &[("samples.csv", samples.as_bytes())], 30);
}

#[test]
fn markers_by_sequence() {
    let mut rng = Rng::with_seed(4);
    let bases = |rng: &mut Rng, count| -> String {
        (0..count).map(|_| pick(rng, &['A', 'C', 'G', 'T'])).collect()
    };
    let kmers: Vec<String> = (0..40).map(|_| bases(&mut rng, 21)).collect();
    let rows = kmers.iter().enumerate().map(|(at, kmer)| format!("{kmer},gene{}\n", at % 12));
    let (panel, mut fastq) = (format!("kmer,name\n{}", rows.collect::<String>()), String::new());
    for number in 0..200 {
        let mut read = bases(&mut rng, 9);
        for _ in 0..rng.u8(..6) {
            let kmer = &kmers[rng.usize(..kmers.len())];
            let complement = |base| char::from(b"TGCA"["ACGT".find(base).unwrap()]);
            read += &match rng.u8(..5) {
                0 => kmer.chars().rev().map(complement).collect(),
                1 => kmer.to_lowercase(),
                2 => format!("{}N{}", &kmer[..10], &kmer[10..]),
                _ => kmer.clone(),
            };
        }
        fastq += &format!("@read{number}\n{read}\n+\n{}\n", "I".repeat(read.len()));
    }
    agrees("markers", &[("reads.fastq", fastq.as_bytes()), ("panel.csv", panel.as_bytes())], 200);
}

/// Reads of up to 20 bases, with other letters and poor qualities here and there.
fn short_reads(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let read = |number: u32| {
        let length = rng.usize(..=20);
        let [bases, qualities] = [&b"AAACCCGGGTTTacgtN"[..], b"IIIIIIII@+54!"].map(|letters| {
            String::from_iter((0..length).map(|_| char::from(pick(&mut rng, letters))))
        });
        format!("@read{} pair\n{bases}\n+\n{qualities}\n", number % 290)
    };
    (0..300).map(read).collect()
}

#[test]
fn gc_content_by_read() {
    agrees_on(
        "gc_content",
        &[("reads.fastq", short_reads(6).as_bytes())],
        "reads.fastq -D N=20",
        290,
    );
}

#[test]
fn trusted_kmers_of_reads() {
    let reads = short_reads(7);
    agrees_on(
        "trusted_kmers",
        &[("reads.fastq", reads.as_bytes())],
        "reads.fastq -D N=20 -D K=5",
        100,
    );
}

#[test]
fn keywords_with_their_first_offsets() {
    let text = prose(6, 20_000).replace('’', " ");
    let words = text.split(' ').filter(|word| word.is_ascii() && (2..=16).contains(&word.len()));
    let keywords = Vec::from_iter(words.filter(|word| !word.contains('\n')).take(100)).join("\n");
    agrees(
        "keywords",
        &[("server.log", text.as_bytes()), ("keywords.txt", keywords.as_bytes())],
        40,
    );
}

#[test]
fn crawlers_by_agent() {
    let (mut rng, mut log) = (Rng::with_seed(7), String::new());
    for _ in 0..1000 {
        let name = pick(&mut rng, &["ExampleBot/2.1", "Botany", "SPIDER", "crawl"]);
        let agent = format!("Mozilla/5.0 ({}{name})", "X11; ".repeat(rng.usize(..9).pow(2)));
        let (agent, status) = (or_missing(&mut rng, agent, "-"), pick(&mut rng, &[200, 404]));
        let time = "[05/Mar/2024:14:30:00 +0100]";
        log += &format!("192.0.2.1 - - {time} \"GET / HTTP/1.1\" {status} 9 \"-\" \"{agent}\"\n");
    }
    agrees("crawlers", &[("access.log", log.as_bytes())], 17);
}

#[test]
fn word_lengths_with_long_words() {
    let text = prose(5, 50_000) + &"z".repeat(70_000);
    agrees("word_lengths", &[("book.txt", text.as_bytes())], 30);
}
