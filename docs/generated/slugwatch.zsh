#compdef slugwatch

autoload -U is-at-least

_slugwatch() {
    typeset -A opt_args
    typeset -a _arguments_options
    local ret=1

    if is-at-least 5.2; then
        _arguments_options=(-s -S -C)
    else
        _arguments_options=(-s -C)
    fi

    local context curcontext="$curcontext" state line
    _arguments "${_arguments_options[@]}" : \
'--format=[The report'\''s format \[default\: text\]]:FORMAT:(text json csv markdown html prometheus)' \
'*-o+[Write a report there, in the format of its extension; repeatable]:FILE:_files' \
'*--output=[Write a report there, in the format of its extension; repeatable]:FILE:_files' \
'--top=[Rows in each section]:N:_default' \
'*--fail-on=[Exit 1 when findings of these kinds are reported]:KINDS:(any variants duplicate dead temporary tagged broken missing spikes redirects pages sitemap links waste)' \
'--stale-after=[Exit 3 when the newest request is older than this, such as 36h]:SPAN:_default' \
'--log-format=[The server'\''s own log_format or LogFormat string, or a preset'\''s name]:STRING:_default' \
'--timezone=[The zone of times that have no offset, such as Europe/Berlin or +02\:00]:ZONE:_default' \
'--since=[Only requests from this date, timestamp or span ago (7d) on]:WHEN:_default' \
'--until=[Only requests before this date, timestamp or span ago]:WHEN:_default' \
'*--host=[Only this site; repeatable]:HOST:_default' \
'--threads=[Threads to use \[default\: one for each core\]]:N:_default' \
'--split-by=[Tell sites apart by this, in logs that have no host]:WHAT:((file\:"Each log name, less its rotation suffix, is a site"
folder\:"Each folder is a site"))' \
'--state=[Remember between runs in this SQLite file, and read only what is new]:FILE:_files' \
'--keep-days=[Days that the state keeps, back from its newest request; it remembers this \[default\: 400\]]:N:_default' \
'--max-memory=[Beyond this, use a temporary file, and judge only the busiest findings \[default\: 2GiB\]]:SIZE:_default' \
'*--ignore=[Do not judge these paths, such as '\''/api/*'\''; repeatable]:GLOB:_default' \
'*--sitemap=[A local sitemap or sitemap index; repeatable]:FILE:_files' \
'--robots=[A local robots.txt]:FILE:_files' \
'*--crawler-ranges=[A list of a crawler'\''s addresses, as Google and Bing publish; repeatable]:FILE:_files' \
'--config=[A TOML file with settings; \`slugwatch init\` writes one]:FILE:_files' \
'--site=[Take the logs and the settings of this site in the config]:NAME:_default' \
'*--case-sensitive=[Paths whose letter case matters, such as '\''/s/*'\''; repeatable]:GLOB:_default' \
'--trailing-slash=[The form to prefer; with keep, both are pages of their own]:POLICY:(remove add keep)' \
'*--drop-param=[Drop this query parameter too, such as sort; repeatable]:NAME:_default' \
'*--keep-param=[Never drop this query parameter, such as ref; repeatable]:NAME:_default' \
'--against=[Ask this one server too, such as https\://staging.example.com]:URL:_default' \
'--user=[For basic authentication; or set SLUGWATCH_USER]:NAME:PASSWORD:_default' \
'*--header=[Send this too, such as '\''Cookie\: a=b'\''; repeatable; or set SLUGWATCH_HEADER, one a line]:HEADER:_default' \
'--ca=[Trust the certificates in this PEM file, for the site or a webhook]:FILE:_files' \
'--connect-to=[Connect there, and still send the URL'\''s host name]:HOST[:PORT]:_default' \
'--rate=[Requests a second, at most \[default\: 10\]]:N:_default' \
'--concurrency=[Requests at once, at most \[default\: 4\]]:N:_default' \
'--max-requests=[Requests in all, at most \[default\: 100000\]]:N:_default' \
'--max-time=[Stop asking after this long \[default\: 2h\]]:SPAN:_default' \
'--timeout=[Give up on a request after this long \[default\: 10s\]]:SPAN:_default' \
'--webhook=[Post news there too\: Slack, Mattermost, Discord, Google Chat or any JSON; or set SLUGWATCH_WEBHOOK]:URL:_default' \
'--exec=[Run this shell command too, with the news on its standard input]:COMMAND:_default' \
'--help-all[Print every option and command]' \
'--all[Every row, and what is fine too]' \
'--new-only[Print only what has just broken, and other news once a week; needs --state]' \
'-q[No progress bar, and no warnings on standard error]' \
'--quiet[No progress bar, and no warnings on standard error]' \
'--assets[Judge styles, scripts, images, fonts and media too]' \
'--dry-run[List what would be asked first, and ask nothing]' \
'-h[Print help (see more with '\''--help'\'')]' \
'--help[Print help (see more with '\''--help'\'')]' \
'-V[Print version]' \
'--version[Print version]' \
'::paths -- Log files, directories (searched recursively), patterns such as u_ex*.log, or - for standard input:_files' \
":: :_slugwatch_commands" \
"*::: :->slugwatch" \
&& ret=0
    case $state in
    (slugwatch)
        words=($line[2] "${words[@]}")
        (( CURRENT += 1 ))
        curcontext="${curcontext%:*:*}:slugwatch-command-$line[2]:"
        case $line[2] in
            (parse)
_arguments "${_arguments_options[@]}" : \
'--config=[A TOML file with settings]:FILE:_files' \
'--log-format=[The server'\''s own log_format or LogFormat string, or a preset'\''s name]:STRING:_default' \
'--timezone=[The zone of times that have no offset, such as Europe/Berlin or +02\:00]:ZONE:_default' \
'--since=[Only requests from this date, timestamp or span ago (7d) on]:WHEN:_default' \
'--until=[Only requests before this date, timestamp or span ago]:WHEN:_default' \
'*--host=[Only this site; repeatable]:HOST:_default' \
'--threads=[Threads to use \[default\: one for each core\]]:N:_default' \
'-q[No progress bar, and no warnings on standard error]' \
'--quiet[No progress bar, and no warnings on standard error]' \
'-h[Print help]' \
'--help[Print help]' \
'*::paths -- Log files, directories (searched recursively), patterns such as u_ex*.log, or - for standard input:_files' \
&& ret=0
;;
(crawl)
_arguments "${_arguments_options[@]}" : \
'*--crawler=[Only this crawler, or this kind\: search, ai, ai-training, ai-search, ai-user or other; repeatable]:NAME:_default' \
'--by=[One table in place of the overview]:WHAT:(crawler section url parameter type day answer)' \
'--compare=[Daily rates before and after this date; or of a month (2026-12) or the logs'\'' last span (7d), and the one before]:WHEN:_default' \
'*-o+[Write a report there, in the format of its extension; repeatable]:FILE:_files' \
'*--output=[Write a report there, in the format of its extension; repeatable]:FILE:_files' \
'--top=[Rows in each section]:N:_default' \
'--log-format=[The server'\''s own log_format or LogFormat string, or a preset'\''s name]:STRING:_default' \
'--timezone=[The zone of times that have no offset, such as Europe/Berlin or +02\:00]:ZONE:_default' \
'--since=[Only requests from this date, timestamp or span ago (7d) on]:WHEN:_default' \
'--until=[Only requests before this date, timestamp or span ago]:WHEN:_default' \
'*--host=[Only this site; repeatable]:HOST:_default' \
'--threads=[Threads to use \[default\: one for each core\]]:N:_default' \
'--split-by=[Tell sites apart by this, in logs that have no host]:WHAT:((file\:"Each log name, less its rotation suffix, is a site"
folder\:"Each folder is a site"))' \
'--state=[Remember between runs in this SQLite file, and read only what is new]:FILE:_files' \
'--keep-days=[Days that the state keeps, back from its newest request; it remembers this \[default\: 400\]]:N:_default' \
'--max-memory=[Beyond this, use a temporary file, and judge only the busiest findings \[default\: 2GiB\]]:SIZE:_default' \
'*--ignore=[Do not judge these paths, such as '\''/api/*'\''; repeatable]:GLOB:_default' \
'*--sitemap=[A local sitemap or sitemap index; repeatable]:FILE:_files' \
'--robots=[A local robots.txt]:FILE:_files' \
'*--crawler-ranges=[A list of a crawler'\''s addresses, as Google and Bing publish; repeatable]:FILE:_files' \
'--config=[A TOML file with settings; \`slugwatch init\` writes one]:FILE:_files' \
'--site=[Take the logs and the settings of this site in the config]:NAME:_default' \
'*--case-sensitive=[Paths whose letter case matters, such as '\''/s/*'\''; repeatable]:GLOB:_default' \
'--trailing-slash=[The form to prefer; with keep, both are pages of their own]:POLICY:(remove add keep)' \
'*--drop-param=[Drop this query parameter too, such as sort; repeatable]:NAME:_default' \
'*--keep-param=[Never drop this query parameter, such as ref; repeatable]:NAME:_default' \
'--format=[The report'\''s format \[default\: text\]]:FORMAT:(text json csv markdown html)' \
'--all[Every row, and what is fine too]' \
'-q[No progress bar, and no warnings on standard error]' \
'--quiet[No progress bar, and no warnings on standard error]' \
'--assets[Judge styles, scripts, images, fonts and media too]' \
'-h[Print help (see more with '\''--help'\'')]' \
'--help[Print help (see more with '\''--help'\'')]' \
'*::paths -- Log files, directories (searched recursively), patterns such as u_ex*.log, or - for standard input:_files' \
&& ret=0
;;
(explain)
_arguments "${_arguments_options[@]}" : \
'*-o+[Write a report there, in the format of its extension; repeatable]:FILE:_files' \
'*--output=[Write a report there, in the format of its extension; repeatable]:FILE:_files' \
'--top=[Rows in each section]:N:_default' \
'--log-format=[The server'\''s own log_format or LogFormat string, or a preset'\''s name]:STRING:_default' \
'--timezone=[The zone of times that have no offset, such as Europe/Berlin or +02\:00]:ZONE:_default' \
'--since=[Only requests from this date, timestamp or span ago (7d) on]:WHEN:_default' \
'--until=[Only requests before this date, timestamp or span ago]:WHEN:_default' \
'*--host=[Only this site; repeatable]:HOST:_default' \
'--threads=[Threads to use \[default\: one for each core\]]:N:_default' \
'--split-by=[Tell sites apart by this, in logs that have no host]:WHAT:((file\:"Each log name, less its rotation suffix, is a site"
folder\:"Each folder is a site"))' \
'--state=[Remember between runs in this SQLite file, and read only what is new]:FILE:_files' \
'--keep-days=[Days that the state keeps, back from its newest request; it remembers this \[default\: 400\]]:N:_default' \
'--max-memory=[Beyond this, use a temporary file, and judge only the busiest findings \[default\: 2GiB\]]:SIZE:_default' \
'*--ignore=[Do not judge these paths, such as '\''/api/*'\''; repeatable]:GLOB:_default' \
'*--sitemap=[A local sitemap or sitemap index; repeatable]:FILE:_files' \
'--robots=[A local robots.txt]:FILE:_files' \
'*--crawler-ranges=[A list of a crawler'\''s addresses, as Google and Bing publish; repeatable]:FILE:_files' \
'--config=[A TOML file with settings; \`slugwatch init\` writes one]:FILE:_files' \
'--site=[Take the logs and the settings of this site in the config]:NAME:_default' \
'*--case-sensitive=[Paths whose letter case matters, such as '\''/s/*'\''; repeatable]:GLOB:_default' \
'--trailing-slash=[The form to prefer; with keep, both are pages of their own]:POLICY:(remove add keep)' \
'*--drop-param=[Drop this query parameter too, such as sort; repeatable]:NAME:_default' \
'*--keep-param=[Never drop this query parameter, such as ref; repeatable]:NAME:_default' \
'--format=[The report'\''s format \[default\: text\]]:FORMAT:(text json markdown html)' \
'--requests[List the requests behind it too, without addresses]' \
'--all[Every row, and what is fine too]' \
'-q[No progress bar, and no warnings on standard error]' \
'--quiet[No progress bar, and no warnings on standard error]' \
'--assets[Judge styles, scripts, images, fonts and media too]' \
'-h[Print help (see more with '\''--help'\'')]' \
'--help[Print help (see more with '\''--help'\'')]' \
':url -- Any form of the page\: a path, or a full URL:_default' \
'*::paths -- Log files, directories (searched recursively), patterns such as u_ex*.log, or - for standard input:_files' \
&& ret=0
;;
(sql)
_arguments "${_arguments_options[@]}" : \
'--log-format=[The server'\''s own log_format or LogFormat string, or a preset'\''s name]:STRING:_default' \
'--timezone=[The zone of times that have no offset, such as Europe/Berlin or +02\:00]:ZONE:_default' \
'--since=[Only requests from this date, timestamp or span ago (7d) on]:WHEN:_default' \
'--until=[Only requests before this date, timestamp or span ago]:WHEN:_default' \
'*--host=[Only this site; repeatable]:HOST:_default' \
'--threads=[Threads to use \[default\: one for each core\]]:N:_default' \
'--split-by=[Tell sites apart by this, in logs that have no host]:WHAT:((file\:"Each log name, less its rotation suffix, is a site"
folder\:"Each folder is a site"))' \
'--state=[Remember between runs in this SQLite file, and read only what is new]:FILE:_files' \
'--keep-days=[Days that the state keeps, back from its newest request; it remembers this \[default\: 400\]]:N:_default' \
'--max-memory=[Beyond this, use a temporary file, and judge only the busiest findings \[default\: 2GiB\]]:SIZE:_default' \
'*--ignore=[Do not judge these paths, such as '\''/api/*'\''; repeatable]:GLOB:_default' \
'*--sitemap=[A local sitemap or sitemap index; repeatable]:FILE:_files' \
'--robots=[A local robots.txt]:FILE:_files' \
'*--crawler-ranges=[A list of a crawler'\''s addresses, as Google and Bing publish; repeatable]:FILE:_files' \
'--config=[A TOML file with settings; \`slugwatch init\` writes one]:FILE:_files' \
'--site=[Take the logs and the settings of this site in the config]:NAME:_default' \
'*--case-sensitive=[Paths whose letter case matters, such as '\''/s/*'\''; repeatable]:GLOB:_default' \
'--trailing-slash=[The form to prefer; with keep, both are pages of their own]:POLICY:(remove add keep)' \
'*--drop-param=[Drop this query parameter too, such as sort; repeatable]:NAME:_default' \
'*--keep-param=[Never drop this query parameter, such as ref; repeatable]:NAME:_default' \
'--format=[]:FORMAT:(text csv json)' \
'-q[No progress bar, and no warnings on standard error]' \
'--quiet[No progress bar, and no warnings on standard error]' \
'--assets[Judge styles, scripts, images, fonts and media too]' \
'-h[Print help (see more with '\''--help'\'')]' \
'--help[Print help (see more with '\''--help'\'')]' \
':query -- One SELECT from the table `requests`, such as '\''SELECT status, sum(hits) FROM requests GROUP BY 1'\'':_default' \
'*::paths -- Log files, directories (searched recursively), patterns such as u_ex*.log, or - for standard input:_files' \
&& ret=0
;;
(map)
_arguments "${_arguments_options[@]}" : \
'*--old=[The old URLs\: a sitemap, a list, or a crawler'\''s CSV; repeatable, and optional with logs]:LIST:_files' \
'*--new=[The new URLs, in the same ways; repeatable \[default\: the sitemaps of --against\]]:LIST:_files' \
'--old-site=[Ask the old site for its pages'\'' titles, such as https\://example.com]:URL:_default' \
'-o+[Write there; what the file already has stays, and what is new is added]:FILE:_files' \
'--output=[Write there; what the file already has stays, and what is new is added]:FILE:_files' \
'--log-format=[The server'\''s own log_format or LogFormat string, or a preset'\''s name]:STRING:_default' \
'--timezone=[The zone of times that have no offset, such as Europe/Berlin or +02\:00]:ZONE:_default' \
'--since=[Only requests from this date, timestamp or span ago (7d) on]:WHEN:_default' \
'--until=[Only requests before this date, timestamp or span ago]:WHEN:_default' \
'*--host=[Only this site; repeatable]:HOST:_default' \
'--threads=[Threads to use \[default\: one for each core\]]:N:_default' \
'--split-by=[Tell sites apart by this, in logs that have no host]:WHAT:((file\:"Each log name, less its rotation suffix, is a site"
folder\:"Each folder is a site"))' \
'--state=[Remember between runs in this SQLite file, and read only what is new]:FILE:_files' \
'--keep-days=[Days that the state keeps, back from its newest request; it remembers this \[default\: 400\]]:N:_default' \
'--max-memory=[Beyond this, use a temporary file, and judge only the busiest findings \[default\: 2GiB\]]:SIZE:_default' \
'*--ignore=[Do not judge these paths, such as '\''/api/*'\''; repeatable]:GLOB:_default' \
'*--sitemap=[A local sitemap or sitemap index; repeatable]:FILE:_files' \
'--robots=[A local robots.txt]:FILE:_files' \
'*--crawler-ranges=[A list of a crawler'\''s addresses, as Google and Bing publish; repeatable]:FILE:_files' \
'--config=[A TOML file with settings; \`slugwatch init\` writes one]:FILE:_files' \
'--site=[Take the logs and the settings of this site in the config]:NAME:_default' \
'*--case-sensitive=[Paths whose letter case matters, such as '\''/s/*'\''; repeatable]:GLOB:_default' \
'--trailing-slash=[The form to prefer; with keep, both are pages of their own]:POLICY:(remove add keep)' \
'*--drop-param=[Drop this query parameter too, such as sort; repeatable]:NAME:_default' \
'*--keep-param=[Never drop this query parameter, such as ref; repeatable]:NAME:_default' \
'--against=[Ask this one server too, such as https\://staging.example.com]:URL:_default' \
'--user=[For basic authentication; or set SLUGWATCH_USER]:NAME:PASSWORD:_default' \
'*--header=[Send this too, such as '\''Cookie\: a=b'\''; repeatable; or set SLUGWATCH_HEADER, one a line]:HEADER:_default' \
'--ca=[Trust the certificates in this PEM file, for the site or a webhook]:FILE:_files' \
'--connect-to=[Connect there, and still send the URL'\''s host name]:HOST[:PORT]:_default' \
'--rate=[Requests a second, at most \[default\: 10\]]:N:_default' \
'--concurrency=[Requests at once, at most \[default\: 4\]]:N:_default' \
'--max-requests=[Requests in all, at most \[default\: 100000\]]:N:_default' \
'--max-time=[Stop asking after this long \[default\: 2h\]]:SPAN:_default' \
'--timeout=[Give up on a request after this long \[default\: 10s\]]:SPAN:_default' \
'--replace[Write the file anew, without what it has]' \
'-q[No progress bar, and no warnings on standard error]' \
'--quiet[No progress bar, and no warnings on standard error]' \
'--assets[Judge styles, scripts, images, fonts and media too]' \
'--dry-run[List what would be asked first, and ask nothing]' \
'-h[Print help (see more with '\''--help'\'')]' \
'--help[Print help (see more with '\''--help'\'')]' \
'*::paths -- Log files, directories (searched recursively), patterns such as u_ex*.log, or - for standard input:_files' \
&& ret=0
;;
(redirects)
_arguments "${_arguments_options[@]}" : \
'--server=[Whose syntax to write]:SERVER:(nginx apache htaccess caddy iis netlify cloudflare wordpress csv)' \
'--from=[Take the rules from a reviewed CSV with the columns old, new and reason]:FILE:_files' \
'-o+[Write there; what the file already has stays, and what is new is added]:FILE:_files' \
'--output=[Write there; what the file already has stays, and what is new is added]:FILE:_files' \
'--log-format=[The server'\''s own log_format or LogFormat string, or a preset'\''s name]:STRING:_default' \
'--timezone=[The zone of times that have no offset, such as Europe/Berlin or +02\:00]:ZONE:_default' \
'--since=[Only requests from this date, timestamp or span ago (7d) on]:WHEN:_default' \
'--until=[Only requests before this date, timestamp or span ago]:WHEN:_default' \
'*--host=[Only this site; repeatable]:HOST:_default' \
'--threads=[Threads to use \[default\: one for each core\]]:N:_default' \
'--split-by=[Tell sites apart by this, in logs that have no host]:WHAT:((file\:"Each log name, less its rotation suffix, is a site"
folder\:"Each folder is a site"))' \
'--state=[Remember between runs in this SQLite file, and read only what is new]:FILE:_files' \
'--keep-days=[Days that the state keeps, back from its newest request; it remembers this \[default\: 400\]]:N:_default' \
'--max-memory=[Beyond this, use a temporary file, and judge only the busiest findings \[default\: 2GiB\]]:SIZE:_default' \
'*--ignore=[Do not judge these paths, such as '\''/api/*'\''; repeatable]:GLOB:_default' \
'*--sitemap=[A local sitemap or sitemap index; repeatable]:FILE:_files' \
'--robots=[A local robots.txt]:FILE:_files' \
'*--crawler-ranges=[A list of a crawler'\''s addresses, as Google and Bing publish; repeatable]:FILE:_files' \
'--config=[A TOML file with settings; \`slugwatch init\` writes one]:FILE:_files' \
'--site=[Take the logs and the settings of this site in the config]:NAME:_default' \
'*--case-sensitive=[Paths whose letter case matters, such as '\''/s/*'\''; repeatable]:GLOB:_default' \
'--trailing-slash=[The form to prefer; with keep, both are pages of their own]:POLICY:(remove add keep)' \
'*--drop-param=[Drop this query parameter too, such as sort; repeatable]:NAME:_default' \
'*--keep-param=[Never drop this query parameter, such as ref; repeatable]:NAME:_default' \
'--against=[Ask this one server too, such as https\://staging.example.com]:URL:_default' \
'--user=[For basic authentication; or set SLUGWATCH_USER]:NAME:PASSWORD:_default' \
'*--header=[Send this too, such as '\''Cookie\: a=b'\''; repeatable; or set SLUGWATCH_HEADER, one a line]:HEADER:_default' \
'--ca=[Trust the certificates in this PEM file, for the site or a webhook]:FILE:_files' \
'--connect-to=[Connect there, and still send the URL'\''s host name]:HOST[:PORT]:_default' \
'--rate=[Requests a second, at most \[default\: 10\]]:N:_default' \
'--concurrency=[Requests at once, at most \[default\: 4\]]:N:_default' \
'--max-requests=[Requests in all, at most \[default\: 100000\]]:N:_default' \
'--max-time=[Stop asking after this long \[default\: 2h\]]:SPAN:_default' \
'--timeout=[Give up on a request after this long \[default\: 10s\]]:SPAN:_default' \
'(--from)--exact[A rule for each URL, and none for a pattern or a host]' \
'--replace[Write the file anew, without what it has]' \
'-q[No progress bar, and no warnings on standard error]' \
'--quiet[No progress bar, and no warnings on standard error]' \
'--assets[Judge styles, scripts, images, fonts and media too]' \
'--dry-run[List what would be asked first, and ask nothing]' \
'-h[Print help (see more with '\''--help'\'')]' \
'--help[Print help (see more with '\''--help'\'')]' \
'*::paths -- Log files, directories (searched recursively), patterns such as u_ex*.log, or - for standard input:_files' \
&& ret=0
;;
(verify)
_arguments "${_arguments_options[@]}" : \
'*--old=[The old site'\''s URLs, to try the patterns on\: a sitemap, a list, or a crawler'\''s CSV; repeatable]:LIST:_files' \
'*-o+[Write a report there, in the format of its extension; repeatable]:FILE:_files' \
'*--output=[Write a report there, in the format of its extension; repeatable]:FILE:_files' \
'--top=[Rows in each section]:N:_default' \
'--log-format=[The server'\''s own log_format or LogFormat string, or a preset'\''s name]:STRING:_default' \
'--timezone=[The zone of times that have no offset, such as Europe/Berlin or +02\:00]:ZONE:_default' \
'--since=[Only requests from this date, timestamp or span ago (7d) on]:WHEN:_default' \
'--until=[Only requests before this date, timestamp or span ago]:WHEN:_default' \
'*--host=[Only this site; repeatable]:HOST:_default' \
'--threads=[Threads to use \[default\: one for each core\]]:N:_default' \
'--split-by=[Tell sites apart by this, in logs that have no host]:WHAT:((file\:"Each log name, less its rotation suffix, is a site"
folder\:"Each folder is a site"))' \
'--state=[Remember between runs in this SQLite file, and read only what is new]:FILE:_files' \
'--keep-days=[Days that the state keeps, back from its newest request; it remembers this \[default\: 400\]]:N:_default' \
'--max-memory=[Beyond this, use a temporary file, and judge only the busiest findings \[default\: 2GiB\]]:SIZE:_default' \
'*--ignore=[Do not judge these paths, such as '\''/api/*'\''; repeatable]:GLOB:_default' \
'*--sitemap=[A local sitemap or sitemap index; repeatable]:FILE:_files' \
'--robots=[A local robots.txt]:FILE:_files' \
'*--crawler-ranges=[A list of a crawler'\''s addresses, as Google and Bing publish; repeatable]:FILE:_files' \
'--config=[A TOML file with settings; \`slugwatch init\` writes one]:FILE:_files' \
'--site=[Take the logs and the settings of this site in the config]:NAME:_default' \
'*--case-sensitive=[Paths whose letter case matters, such as '\''/s/*'\''; repeatable]:GLOB:_default' \
'--trailing-slash=[The form to prefer; with keep, both are pages of their own]:POLICY:(remove add keep)' \
'*--drop-param=[Drop this query parameter too, such as sort; repeatable]:NAME:_default' \
'*--keep-param=[Never drop this query parameter, such as ref; repeatable]:NAME:_default' \
'--against=[Ask this one server too, such as https\://staging.example.com]:URL:_default' \
'--user=[For basic authentication; or set SLUGWATCH_USER]:NAME:PASSWORD:_default' \
'*--header=[Send this too, such as '\''Cookie\: a=b'\''; repeatable; or set SLUGWATCH_HEADER, one a line]:HEADER:_default' \
'--ca=[Trust the certificates in this PEM file, for the site or a webhook]:FILE:_files' \
'--connect-to=[Connect there, and still send the URL'\''s host name]:HOST[:PORT]:_default' \
'--rate=[Requests a second, at most \[default\: 10\]]:N:_default' \
'--concurrency=[Requests at once, at most \[default\: 4\]]:N:_default' \
'--max-requests=[Requests in all, at most \[default\: 100000\]]:N:_default' \
'--max-time=[Stop asking after this long \[default\: 2h\]]:SPAN:_default' \
'--timeout=[Give up on a request after this long \[default\: 10s\]]:SPAN:_default' \
'--format=[The report'\''s format \[default\: text\]]:FORMAT:(text json markdown html)' \
'--all[Every row, and what is fine too]' \
'-q[No progress bar, and no warnings on standard error]' \
'--quiet[No progress bar, and no warnings on standard error]' \
'--assets[Judge styles, scripts, images, fonts and media too]' \
'--dry-run[List what would be asked first, and ask nothing]' \
'-h[Print help (see more with '\''--help'\'')]' \
'--help[Print help (see more with '\''--help'\'')]' \
':map -- A CSV of old and new URLs, or a _redirects file:_files' \
'*::paths -- Log files, directories (searched recursively), patterns such as u_ex*.log, or - for standard input:_files' \
&& ret=0
;;
(watch)
_arguments "${_arguments_options[@]}" : \
'--format=[With json, each alert is one line]:FORMAT:(text json)' \
'--ca=[Trust the certificates in this PEM file too, for the webhook]:FILE:_files' \
'--log-format=[The server'\''s own log_format or LogFormat string, or a preset'\''s name]:STRING:_default' \
'--timezone=[The zone of times that have no offset, such as Europe/Berlin or +02\:00]:ZONE:_default' \
'--since=[Only requests from this date, timestamp or span ago (7d) on]:WHEN:_default' \
'--until=[Only requests before this date, timestamp or span ago]:WHEN:_default' \
'*--host=[Only this site; repeatable]:HOST:_default' \
'--threads=[Threads to use \[default\: one for each core\]]:N:_default' \
'--split-by=[Tell sites apart by this, in logs that have no host]:WHAT:((file\:"Each log name, less its rotation suffix, is a site"
folder\:"Each folder is a site"))' \
'--state=[Remember between runs in this SQLite file, and read only what is new]:FILE:_files' \
'--keep-days=[Days that the state keeps, back from its newest request; it remembers this \[default\: 400\]]:N:_default' \
'--max-memory=[Beyond this, use a temporary file, and judge only the busiest findings \[default\: 2GiB\]]:SIZE:_default' \
'*--ignore=[Do not judge these paths, such as '\''/api/*'\''; repeatable]:GLOB:_default' \
'*--sitemap=[A local sitemap or sitemap index; repeatable]:FILE:_files' \
'--robots=[A local robots.txt]:FILE:_files' \
'*--crawler-ranges=[A list of a crawler'\''s addresses, as Google and Bing publish; repeatable]:FILE:_files' \
'--config=[A TOML file with settings; \`slugwatch init\` writes one]:FILE:_files' \
'--site=[Take the logs and the settings of this site in the config]:NAME:_default' \
'*--case-sensitive=[Paths whose letter case matters, such as '\''/s/*'\''; repeatable]:GLOB:_default' \
'--trailing-slash=[The form to prefer; with keep, both are pages of their own]:POLICY:(remove add keep)' \
'*--drop-param=[Drop this query parameter too, such as sort; repeatable]:NAME:_default' \
'*--keep-param=[Never drop this query parameter, such as ref; repeatable]:NAME:_default' \
'--webhook=[Post news there too\: Slack, Mattermost, Discord, Google Chat or any JSON; or set SLUGWATCH_WEBHOOK]:URL:_default' \
'--exec=[Run this shell command too, with the news on its standard input]:COMMAND:_default' \
'-q[No progress bar, and no warnings on standard error]' \
'--quiet[No progress bar, and no warnings on standard error]' \
'--assets[Judge styles, scripts, images, fonts and media too]' \
'-h[Print help (see more with '\''--help'\'')]' \
'--help[Print help (see more with '\''--help'\'')]' \
'*::paths -- Log files, directories (searched recursively), patterns such as u_ex*.log, or - for standard input:_files' \
&& ret=0
;;
(each-site)
_arguments "${_arguments_options[@]}" : \
'--config=[A TOML file with a \[\[site\]\] table for each]:FILE:_files' \
'-o+[The folder for NAME.html and index.html]:FOLDER:_files' \
'--output=[The folder for NAME.html and index.html]:FOLDER:_files' \
'--format=[Of the overview that is printed]:FORMAT:(text json markdown html)' \
'(--format)--new-only[Print and deliver each site'\''s news, in place of the overview]' \
'-q[No progress bar, and no warnings on standard error]' \
'--quiet[No progress bar, and no warnings on standard error]' \
'-h[Print help]' \
'--help[Print help]' \
&& ret=0
;;
(merge)
_arguments "${_arguments_options[@]}" : \
'-o+[The state to write; it may be one of the inputs]:OUT:_files' \
'--output=[The state to write; it may be one of the inputs]:OUT:_files' \
'--max-memory=[Beyond this, use a temporary file \[default\: 2GiB\]]:SIZE:_default' \
'--drop-damaged[Leave out what is damaged in them, and say which days that was]' \
'-h[Print help]' \
'--help[Print help]' \
'*::states -- State files that have read different logs:_files' \
&& ret=0
;;
(canon)
_arguments "${_arguments_options[@]}" : \
'--format=[With json, each line also says what differed]:FORMAT:(text json)' \
'--config=[A TOML file with settings; \`slugwatch init\` writes one]:FILE:_files' \
'--site=[Take the logs and the settings of this site in the config]:NAME:_default' \
'*--case-sensitive=[Paths whose letter case matters, such as '\''/s/*'\''; repeatable]:GLOB:_default' \
'--trailing-slash=[The form to prefer; with keep, both are pages of their own]:POLICY:(remove add keep)' \
'*--drop-param=[Drop this query parameter too, such as sort; repeatable]:NAME:_default' \
'*--keep-param=[Never drop this query parameter, such as ref; repeatable]:NAME:_default' \
'-h[Print help]' \
'--help[Print help]' \
'*::urls -- Paths or full URLs; without any, each line of standard input:_default' \
&& ret=0
;;
(slugify)
_arguments "${_arguments_options[@]}" : \
'--max-length=[Cut at the last hyphen within this length]:N:_default' \
'--lang=[The title'\''s language; de writes ae, oe and ue]:CODE:_default' \
'--taken=[Slugs that are in use, one a line]:FILE:_files' \
'--qualifier=[Append this on a clash, in place of a counter]:TEXT:_default' \
'*--reserved=[Slugs that may not be used, in place of new, edit, admin and the like]:WORDS:_default' \
'--format=[]:FORMAT:(text json)' \
'-h[Print help]' \
'--help[Print help]' \
'*::titles -- Without any, each line of standard input:_default' \
&& ret=0
;;
(lint)
_arguments "${_arguments_options[@]}" : \
'*--sitemap=[Audit the URLs of a local sitemap; repeatable]:FILE:_files' \
'*--logs=[Audit the live pages in these logs]:PATH:_files' \
'--format=[]:FORMAT:(text json)' \
'--config=[A TOML file with settings; \`slugwatch init\` writes one]:FILE:_files' \
'--site=[Take the logs and the settings of this site in the config]:NAME:_default' \
'*--case-sensitive=[Paths whose letter case matters, such as '\''/s/*'\''; repeatable]:GLOB:_default' \
'--trailing-slash=[The form to prefer; with keep, both are pages of their own]:POLICY:(remove add keep)' \
'*--drop-param=[Drop this query parameter too, such as sort; repeatable]:NAME:_default' \
'*--keep-param=[Never drop this query parameter, such as ref; repeatable]:NAME:_default' \
'--advice[Add advice on depth, dates, length and stop words]' \
'-h[Print help]' \
'--help[Print help]' \
'*::urls -- Paths or full URLs; without any, each line of standard input:_default' \
&& ret=0
;;
(init)
_arguments "${_arguments_options[@]}" : \
'--systemd[Print only the systemd unit that runs watch with this config]' \
'-h[Print help]' \
'--help[Print help]' \
'::file -- Where to write the config:_files' \
&& ret=0
;;
(completions)
_arguments "${_arguments_options[@]}" : \
'-h[Print help]' \
'--help[Print help]' \
':shell:(bash elvish fish powershell zsh)' \
&& ret=0
;;
(man)
_arguments "${_arguments_options[@]}" : \
'-h[Print help]' \
'--help[Print help]' \
&& ret=0
;;
        esac
    ;;
esac
}

(( $+functions[_slugwatch_commands] )) ||
_slugwatch_commands() {
    local commands; commands=(
'parse:Print each request as one JSON object, in input order' \
'crawl:Show what crawlers fetch, and what they never reach' \
'explain:Show all the evidence about one page' \
'sql:Answer any question about the requests, in SQL' \
'map:Pair the old URLs of a migration with the new ones' \
'redirects:Write redirect rules for a server' \
'verify:Check a table of old and new URLs against the logs, or the site' \
'watch:Follow logs as they grow, and alert when pages break' \
'each-site:Write the report of each site in a config, and an overview' \
'merge:Combine the state files of several servers or shards' \
'canon:Print the canonical form of each URL' \
'slugify:Print the slug for each title' \
'lint:Audit the style of URLs' \
'init:Write a commented config, and print how to run it from cron, systemd or Task Scheduler' \
'completions:Print a completion script for a shell' \
'man:Print the manual page' \
    )
    _describe -t commands 'slugwatch commands' commands "$@"
}
(( $+functions[_slugwatch__subcmd__canon_commands] )) ||
_slugwatch__subcmd__canon_commands() {
    local commands; commands=()
    _describe -t commands 'slugwatch canon commands' commands "$@"
}
(( $+functions[_slugwatch__subcmd__completions_commands] )) ||
_slugwatch__subcmd__completions_commands() {
    local commands; commands=()
    _describe -t commands 'slugwatch completions commands' commands "$@"
}
(( $+functions[_slugwatch__subcmd__crawl_commands] )) ||
_slugwatch__subcmd__crawl_commands() {
    local commands; commands=()
    _describe -t commands 'slugwatch crawl commands' commands "$@"
}
(( $+functions[_slugwatch__subcmd__each-site_commands] )) ||
_slugwatch__subcmd__each-site_commands() {
    local commands; commands=()
    _describe -t commands 'slugwatch each-site commands' commands "$@"
}
(( $+functions[_slugwatch__subcmd__explain_commands] )) ||
_slugwatch__subcmd__explain_commands() {
    local commands; commands=()
    _describe -t commands 'slugwatch explain commands' commands "$@"
}
(( $+functions[_slugwatch__subcmd__init_commands] )) ||
_slugwatch__subcmd__init_commands() {
    local commands; commands=()
    _describe -t commands 'slugwatch init commands' commands "$@"
}
(( $+functions[_slugwatch__subcmd__lint_commands] )) ||
_slugwatch__subcmd__lint_commands() {
    local commands; commands=()
    _describe -t commands 'slugwatch lint commands' commands "$@"
}
(( $+functions[_slugwatch__subcmd__man_commands] )) ||
_slugwatch__subcmd__man_commands() {
    local commands; commands=()
    _describe -t commands 'slugwatch man commands' commands "$@"
}
(( $+functions[_slugwatch__subcmd__map_commands] )) ||
_slugwatch__subcmd__map_commands() {
    local commands; commands=()
    _describe -t commands 'slugwatch map commands' commands "$@"
}
(( $+functions[_slugwatch__subcmd__merge_commands] )) ||
_slugwatch__subcmd__merge_commands() {
    local commands; commands=()
    _describe -t commands 'slugwatch merge commands' commands "$@"
}
(( $+functions[_slugwatch__subcmd__parse_commands] )) ||
_slugwatch__subcmd__parse_commands() {
    local commands; commands=()
    _describe -t commands 'slugwatch parse commands' commands "$@"
}
(( $+functions[_slugwatch__subcmd__redirects_commands] )) ||
_slugwatch__subcmd__redirects_commands() {
    local commands; commands=()
    _describe -t commands 'slugwatch redirects commands' commands "$@"
}
(( $+functions[_slugwatch__subcmd__slugify_commands] )) ||
_slugwatch__subcmd__slugify_commands() {
    local commands; commands=()
    _describe -t commands 'slugwatch slugify commands' commands "$@"
}
(( $+functions[_slugwatch__subcmd__sql_commands] )) ||
_slugwatch__subcmd__sql_commands() {
    local commands; commands=()
    _describe -t commands 'slugwatch sql commands' commands "$@"
}
(( $+functions[_slugwatch__subcmd__verify_commands] )) ||
_slugwatch__subcmd__verify_commands() {
    local commands; commands=()
    _describe -t commands 'slugwatch verify commands' commands "$@"
}
(( $+functions[_slugwatch__subcmd__watch_commands] )) ||
_slugwatch__subcmd__watch_commands() {
    local commands; commands=()
    _describe -t commands 'slugwatch watch commands' commands "$@"
}

if [ "$funcstack[1]" = "_slugwatch" ]; then
    _slugwatch "$@"
else
    compdef _slugwatch slugwatch
fi
