//! A zip or a tar is read as the folder that it is.

use std::io::{Cursor, Read, Write};

use zip::CompressionMethod;
use zip::write::SimpleFileOptions;

use crate::support::site::history;
use crate::support::{Folder, combined, gzip};

type Files = Vec<(String, Vec<u8>)>;

/// What logrotate leaves: two plain logs, some gzipped ones, and an error log.
fn rotated() -> Files {
    let file = |(day, hits)| match day {
        0 | 1 => (format!("nginx/access.log.{day}"), combined(hits).into_bytes()),
        _ => (format!("nginx/access.log.{day}.gz"), gzip(combined(hits))),
    };
    let errors = b"2026/09/01 08:00:00 [error] 31#31: open() failed\n".to_vec();
    history(1, 9, 400)
        .chunks(400)
        .rev()
        .enumerate()
        .map(file)
        .chain([("error.log".into(), errors)])
        .collect()
}

fn zip(files: &Files, method: CompressionMethod) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(name, SimpleFileOptions::default().compression_method(method)).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn header(size: u64) -> tar::Header {
    let mut header = tar::Header::new_gnu();
    header.set_size(size);
    header
}

fn tar(files: &Files) -> Vec<u8> {
    let mut tar = tar::Builder::new(Vec::new());
    for (name, bytes) in files {
        tar.append_data(&mut header(bytes.len() as u64), name, &bytes[..]).unwrap();
    }
    tar.into_inner().unwrap()
}

fn loose(files: &Files) -> Folder {
    let folder = Folder::new();
    files.iter().for_each(|(name, bytes)| _ = folder.write(&format!("logs/{name}"), bytes));
    folder
}

#[test]
fn an_archive_gives_the_report_of_its_folder_and_counts_once_beside_it() {
    let (mut files, folder) = (rotated(), loose(&rotated()));
    files.push(("__MACOSX/nginx/._access.log.1".into(), vec![0, 5, 22, 7, 0xFF]));
    let expected = folder.findings("logs");
    assert_eq!(expected["input"]["requests"], 3600);
    for (name, bytes) in [
        ("deflated.zip", zip(&files, CompressionMethod::Deflated)),
        ("stored.zip", zip(&files, CompressionMethod::Stored)),
        ("plain.tar", tar(&files)),
        ("packed.tar.gz", gzip(tar(&files))),
        ("packed.tzst", zstd::encode_all(&tar(&files)[..], 1).unwrap()),
    ] {
        folder.write(&format!("sent/{name}"), &bytes).write("download", bytes);
        assert_eq!(folder.findings("download"), expected, "{name}");
        for paths in [[&format!("sent/{name}"), "logs"], ["logs", &format!("sent/{name}")]] {
            let state = format!("--state {name}{}.db", paths[0].len());
            for path in paths.into_iter().chain(paths) {
                assert_eq!(folder.findings(&format!("{state} {path}")), expected, "{name} {path}");
            }
        }
    }
    assert_eq!(folder.findings("sent logs"), expected);
}

#[test]
fn what_cannot_be_read_of_an_archive_is_named() {
    let (files, folder) = (rotated(), Folder::new());
    let mut nested = files.clone();
    nested.push(("older.zip".into(), zip(&files, CompressionMethod::Stored)));
    let ran = folder.write("a.tar", tar(&nested)).run("a.tar").expect(3);
    assert!(ran.err.contains("a.tar/older.zip: this is a zip archive"), "{}", ran.err);
    assert!(folder.pipe(&[], tar(&files)).expect(2).err.contains("tar archive"));

    let whole = gzip(tar(&files));
    let ran = folder.write("cut.tgz", &whole[..whole.len() - 3000]).run("cut.tgz").expect(3);
    assert!(
        ran.err.contains("cut.tgz") && ran.err.contains("its whole files count"),
        "{}",
        ran.err
    );
    let mut flipped = whole.clone();
    flipped[whole.len() - 2000] ^= 1;
    assert!(
        folder
            .write("bad.tgz", flipped)
            .run("bad.tgz")
            .expect(2)
            .err
            .contains("nothing of it counts")
    );
    for method in [CompressionMethod::Deflated, CompressionMethod::Stored] {
        let mut flipped = zip(&files, method);
        flipped[3000] ^= 1;
        let ran = folder.write("bad.zip", flipped).run("bad.zip").expect(3);
        assert!(ran.err.contains("bad.zip/nginx/access.log.0"), "{}", ran.err);
    }
}

#[test]
fn an_archive_that_swells_is_refused() {
    let (folder, mut huge) = (Folder::new(), header(1 << 40));
    huge.set_path("access.log").unwrap();
    huge.set_cksum();
    assert!(
        folder
            .write("a.tgz", gzip(huge.as_bytes()))
            .run("a.tgz")
            .expect(2)
            .err
            .contains("200 times")
    );
    // This one admits to nothing, since its member is compressed too.
    let zeros = zstd::encode_all(std::io::repeat(0).take(1 << 20), 1).unwrap().repeat(300);
    folder.write("b.tar", tar(&vec![("access.log.zst".into(), zeros)]));
    assert!(folder.run("b.tar").expect(2).err.contains("200 times"));
}
