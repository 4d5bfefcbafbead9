//! FASTA and FASTQ.

use gatefold_input::{Format, Options, Reader, sequences};

use crate::files::gzip;
use crate::{CHUNK_SIZES, at_every_size, folder_of, parts, with_origins};

fn read(file: impl AsRef<[u8]>) -> Result<String, String> {
    at_every_size(&Options::default(), |options| {
        let parts = parts(&[file.as_ref()], &Format::Kmers(3), options)?;
        let new = parts.iter().flat_map(|part| &part.bytes[part.repeated..]);
        Ok(new.map(|&byte| char::from(byte)).collect())
    })
}

#[test]
fn layouts_give_the_same_bases() {
    for file in [
        ">a\nACGTnry\n>b\n>c\nA\n>d\n",
        "\u{feff}\r\n>a x\r\nACG\r\nTnr\r\ny\r\n\r\n>b\r\n\r\n>c\r\nA\r\n>d",
        ">a\rACGT\rnry\r>b\r>c\rA\r>d\r",
        "@a\rACGTnry\r+\rIIIIIII\r@b\r\r+\r\r@c\rA\r+\rI\r@d\r\r+\r\r  \r",
        ">a\nACG Tnry \n>\n>c\nA\n>d\n\n\n",
        "@a\nACGTnry\n+\n@+IIIII\n@b\n\n+\n\n@c\nA\n+c\n>\n@d\n\n+\n\n",
        "\u{feff}@a\r\nACGTnry\r\n+\r\nIIIIIII\r\n@b\r\n\r\n+\r\n\r\n@c\r\nA\r\n+\r\nI\r\n@d\r\n\r\n+\r\n",
        "@a\nACGTnry \n+\nIIIIIII\n@b\n\n+\n\n@c\nA\n+\nI\t\n@d\n\n+\n\n",
        "@a\nACG\nTnr\ny\n+\n@II\n+II\n@\n@b\n+\n\n@c\nA\n+\nI\n@d\n\n+",
    ] {
        assert_eq!(read(file).unwrap(), "ACGTnry\n\nA\n\n", "{file:?}");
        let (head, rest) = file.as_bytes().split_at(9);
        assert_eq!(read([gzip(head), gzip(rest)].concat()).unwrap(), "ACGTnry\n\nA\n\n");
    }
    for file in ["", "\u{feff}", "\n \r\n"] {
        assert_eq!(read(file).unwrap(), "");
    }
    assert_eq!(read(">").unwrap(), "\n");
}

#[test]
fn uracil_is_read_as_thymine() {
    for file in [">u\nACGUuRX\n", "@u\nACGUuRX\n+\nUUUUUUU\n", "@u\nACGU\nuRX\n+\nUUUU\nUUU\n"] {
        assert_eq!(read(file).unwrap(), "ACGTtRX\n");
        let (folder, mut found) = (folder_of(&[file.as_bytes()]), Vec::new());
        sequences(folder.path(), &Options::default(), |_, bases| found.extend_from_slice(bases))
            .unwrap();
        assert_eq!(found, b"ACGTtRX");
    }
}

#[test]
fn a_name_that_is_used_must_be_valid() {
    let error =
        parts(&[b">a \xe9\nAC\n>caf\xe9\nAC\n"], &Format::Kmers(1), with_origins()).unwrap_err();
    assert!(error.starts_with("0, line 3: the name `caf\u{fffd}` is invalid UTF-8"), "{error}");
}

#[test]
fn a_long_sequence_is_read_in_parts() {
    let read = |file: &str| {
        let parts = parts(&[file.as_bytes()], &Format::Kmers(1), Options::default())?;
        Ok::<_, String>(parts.into_iter().flat_map(|part| part.bytes).collect::<Vec<u8>>())
    };
    // A period of 13 bytes brings each of them to the end of some part.
    let lines = ">a>\r\nAC G\r\nT\n".repeat(80_000);
    assert!(read(&lines).unwrap() == b"ACGT\n".repeat(80_000));
    let error = read(&format!("{lines}AC>")).unwrap_err();
    assert_eq!(error, "0, line 240001: `>` is not a base");
    // The first part has about a thousand bytes.
    for length in 1000..1050 {
        let error = read(&format!(">\n{}>b\n", "A".repeat(length))).unwrap_err();
        assert_eq!(error, "0, line 2: `>` is not a base");
    }
    let line = "ACGTN".repeat(100_000);
    assert!(read(&format!(">{line}\n{line}\n>")).unwrap() == format!("{line}\n\n").as_bytes());

    let folder = folder_of(&[format!(">\n{}", line.repeat(10)).as_bytes()]);
    let mut reader =
        Reader::new(&[folder.path().into()], Format::Kmers(2), Options::default()).unwrap();
    assert!(reader.next().is_some() && reader.progress().done() < 1_000_000);
}

#[test]
fn errors_name_the_line_and_the_cause() {
    for (file, expected) in [
        ("\nACGT\n", "line 2: FASTA starts with `>` and FASTQ with `@`, but this has `A`"),
        ("\n>a\nAC\n>b\nAC\nGT>c\n", "line 6: `>` is not a base"),
        (">a\nA\n>b\rACGT\r", "line 3: some lines end in a lone carriage return"),
        ("@a\nAC\n+\nII\n@b\nAC", "line 6: the file is truncated"),
        ("@a\nAC\n+\nII\n@b\nAC\n+\nI", "line 5: sequence length is 2 but quality length is 1"),
        ("@a\nAC\n+\nII\nb\nAC\n+\nII\n", "line 5: a FASTQ record must start with `@`"),
        ("@a\nA\nC\n+\nI\n", "line 5: the file is truncated"),
        ("@a\nA\nC\n+\nI\nII\n", "line 6: sequence length is 2 but quality length is 3"),
        ("@a\nA\nC\n+\nII\nI\n", "line 6: a FASTQ record must start with `@`"),
        (">a\nACGT\n>b\nMKVLAAGIVG\n", "line 4: `MKVLAAGIVG` is a protein"),
        ("@a\nAC\n@b\nAC\n+\nII\n", "line 3: `@` is not a base"),
    ] {
        let error = read(file).unwrap_err();
        assert!(error.starts_with(&format!("0, {expected}")), "{error}");
    }
    let whole = gzip(&b">a\nACGT\n".repeat(20_000));
    let error = parts(&[&whole[..whole.len() - 9]], &Format::Kmers(3), Options::default());
    assert_eq!(error.unwrap_err(), "0: the compressed data is truncated");
    for k in [0, 33] {
        assert!(parts(&[], &Format::Kmers(k), Options::default()).is_err());
    }
}

#[test]
fn every_kmer_lies_in_one_chunk_and_has_its_origin() {
    let mut random = fastrand::Rng::with_seed(1);
    for k in [1, 2, 5, 32] {
        let (mut file, mut expected) = (String::new(), Vec::new());
        for row in 0..40 {
            let length = random.choice([0, 1, k - 1, k, k + 1, 150]).unwrap();
            let bases: Vec<u8> = (0..length).map(|_| *random.choice(b"ACGT").unwrap()).collect();
            file += ">\n";
            file.extend(bases.chunks(7).map(|line| format!("{}\n", line.escape_ascii())));
            expected.extend(bases.windows(k).zip(0..).map(|(kmer, at)| (row, at, kmer.to_vec())));
        }
        for chunk_bytes in CHUNK_SIZES {
            let (options, mut found) = (Options { chunk_bytes, ..with_origins() }, Vec::new());
            for part in parts(&[b"", file.as_bytes()], &Format::Kmers(k as u32), options).unwrap() {
                assert!(part.repeated < k && !part.bytes[..part.repeated].contains(&b'\n'));
                assert_eq!(part.start.input, 1);
                let mut first = part.start.offset;
                for (bases, row) in part.bytes.split(|&byte| byte == b'\n').zip(part.start.row..) {
                    let kmers = bases.windows(k).zip(std::mem::take(&mut first)..);
                    found.extend(kmers.map(|(kmer, at)| (row, at, kmer.to_vec())));
                }
            }
            assert!(found == expected, "k {k} at {chunk_bytes}");
        }
    }
}

#[test]
fn names_are_kept_only_with_origins() {
    let folder = folder_of(&[b">a one\r\nAC\r\nG\r\n>b\tx\n", b"", b"@c\nN\n+\nI\n"]);
    for origins in [false, true] {
        let options = Options { origins, ..Options::default() };
        let reader = Reader::new(&[folder.path().into()], Format::Kmers(2), options).unwrap();
        let progress = reader.progress();
        assert_eq!(reader.count(), 2);
        let names: Vec<_> = (0..4).map(|input| progress.sequence_names(input)).collect();
        let expected = if origins {
            r#"[[("a", 3), ("b", 0)], [], [("c", 1)], []]"#
        } else {
            "[[], [], [], []]"
        };
        assert_eq!(format!("{names:?}"), expected);
        assert_eq!(progress.input_names()[2], folder.path().join("2").display().to_string());
    }
    let mut found = Vec::new();
    let each = |name: &str, bases: &[u8]| found.push(format!("{name}={}", bases.escape_ascii()));
    sequences(folder.path(), &Options::default(), each).unwrap();
    assert_eq!(found, ["a=ACG", "b=", "c=N"]);
}
