use super::parse_mapping;
use crate::url::normalize::Rules;

/// Each row as `from to status`, or as why it gets no rule.
fn rows(text: &str) -> Vec<String> {
    let rules = parse_mapping(text, &Rules::default()).unwrap_or_else(|it| panic!("{text}: {it}"));
    let show = |rule: &crate::redirects::rules::Rule| match rule.hold {
        None => format!("{} {} {}", rule.from, rule.to, rule.status),
        Some(_) => format!("{}: {}", rule.row().1, rule.explained()),
    };
    rules.iter().map(show).collect()
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    for text in [
        "/a,/b\n/c,/d",
        "Old URL;New URL\n\n/a;/b\n;\n/c;/d\n",
        "Redirects, from May to June\n\nTO\tFROM\n/b\t/a\n/d\t/c\n",
        "id,old_url,status,new_url\n1, /a ,301, \"/b\"\n2,/c,301,/d\n",
        "# moved\n/a   /b  301!\n/c /d # why\n",
        "sep=;\nold;new\n\"/a\";\"/b\"\n/c;/d;;\n",
        "Quelle;Ziel\n/a;/b\n/c;/d\n",
        "source,destination,language,status_code\na,b,und,301\nc,internal:/d,en,301\n",
        "Origin,Target,Type,Format\na,b,301,plain\nc,d,301,plain\n",
        "old,new,hits\n/a,/b,302\n/c,/d,302\n",
    ] {
        assert_eq!(rows(text), ["/a /b 301", "/c /d 301"], "{text}");
    }
}

#[test]
fn a_row_may_lack_only_its_new_url() {
    let parse = |text| parse_mapping(text, &Rules::default());
    assert_eq!(rows("old,new\n/a,/b\nTotal,2\n"), ["/a /b 301"]);
    assert_eq!(rows("old,new\n/a,/b\n/c,/d\ne,f\n")[2], "e: has no / before its URLs");
    assert_eq!(rows("old,new\n/a,/b\n/c,\n")[1], "/c: it has no new URL");
    let error = parse("old,new\n/a,/b\n\n,/c\n").unwrap_err().to_string();
    assert!(error.starts_with("line 4: the old URL is \"\""), "{error}");
    assert!(parse("old,new\n").is_err());
}

#[test]
fn a_temporary_redirect_stays_one_under_any_heading() {
    for text in [
        "/a,/b,302\n/c,/d,why\n",
        "/a,/b,0,302\n/c,/d,0,301\n",
        "From URL,To URL,Redirect Status\n/a,/b,302\n/c,/d,301\n",
        "source,target,regex,code,type,hits,title,status\n/a,/b,0,302,url,1,,active\n/c,/d,0,301,url,1,,active\n",
        "old,new,status\n/a,/b,302.0\n/c,/d,3.01E+02\n",
        "old,new,Art\n/a,/b,302\n/c,/d,\n",
        "old,new,HTTP response\n/a,/b,302 Found\n/c,/d,301 Moved Permanently\n",
        "old,new,type\n/a,/b,Temporary\n/c,/d,Permanent\n",
        "source,destination,permanent\n/a,/b,false\n/c,/d,true\n",
        "old,new,reason\n/a,/b,why,302\n/c,/d,302 people asked\n",
    ] {
        assert_eq!(rows(text), ["/a /b 302", "/c /d 301"], "{text}");
    }
}

#[test]
fn a_regex_is_translated_or_named() {
    for (row, expected) in [
        ("/archive/(.*),/blog/$1,1", &["/archive/* /blog/* 301", "/archive/ /blog/ 301"][..]),
        (r"^/(\d{4})/(\d{2})/([^/]+)/?$,/blog/$3,1", &["/YYYY/MM/:part3 /blog/:part3 301"]),
        (r"^docs/(.+)\.html$,/guide/$1/,", &["/docs/*.html /guide/*/ 301"]),
        ("^/faq/?$,/help,1", &["/faq /help 301", "/faq/ /help 301"]),
        (r"(?-i)^/Dune(\?.*)?$,/dune$1,1", &["/Dune /dune 301"]),
        ("/a.(b),/c,0", &["/a.(b) /c 301"]),
    ] {
        assert_eq!(rows(&format!("source,target,regex\n{row}\n")), expected);
    }
    for row in
        [r"^/p/(\d+)$,/q/$1", "^/(a|b)/(.*),/c/$2", "^/a/(.*),/b-$1", "^/a,/b", "^/a/(.+),/b/$3"]
    {
        assert!(
            rows(&format!("source,target\n{row}\n"))[0].contains("regular expression"),
            "{row}"
        );
    }
}

#[test]
fn no_row_is_dropped_in_silence() {
    for (text, why) in [
        ("old,new,status\n/x,/y,disabled\n/a,/b,active\n", "switched off"),
        ("old,new,enabled\n/x,/y,0\n/a,/b,1\n", "switched off"),
        ("old,new,code\n/x,/y,soon\n/a,/b,301\n", "is not known"),
        ("source,target,regex,code\n/x,*,0,301\n/a,/b,0,301\n", "condition"),
        ("source,matching,destination\n/x,contains,/y\n/a,exact,/b\n", "a part of the URL"),
        ("old-faq,faq\n/a,/b\n", "no / before"),
        ("old,new\n# /x,\n/a,/b\n", "commented out"),
    ] {
        let rows = rows(text);
        assert!(rows[0].contains(why) && rows[1] == "/a /b 301", "{rows:?}");
    }
    let drupal = "source,destination\nold-faq,new-faq\nwelcome,<front>\nsummer?x=1,/offers\n";
    assert_eq!(
        rows(drupal),
        ["/old-faq /new-faq 301", "/welcome / 301", "/summer?x=1 /offers 301"]
    );
}
