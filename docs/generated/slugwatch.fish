# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_slugwatch_global_optspecs
    string join \n help-all format= o/output= top= all new-only fail-on= stale-after= log-format= timezone= since= until= host= threads= q/quiet split-by= state= keep-days= max-memory= ignore= assets sitemap= robots= crawler-ranges= config= site= case-sensitive= trailing-slash= drop-param= keep-param= against= dry-run user= header= ca= connect-to= rate= concurrency= max-requests= max-time= timeout= webhook= exec= h/help V/version
end

function __fish_slugwatch_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_slugwatch_global_optspecs) -- $cmd 2>/dev/null
    or return
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_slugwatch_using_subcommand
    set -l cmd (__fish_slugwatch_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c slugwatch -n "__fish_slugwatch_needs_command" -l format -d 'The report\'s format [default: text]' -r -f -a "text\t''
json\t''
csv\t''
markdown\t''
html\t''
prometheus\t''"
complete -c slugwatch -n "__fish_slugwatch_needs_command" -s o -l output -d 'Write a report there, in the format of its extension; repeatable' -r -F
complete -c slugwatch -n "__fish_slugwatch_needs_command" -l top -d 'Rows in each section' -r
complete -c slugwatch -n "__fish_slugwatch_needs_command" -l fail-on -d 'Exit 1 when findings of these kinds are reported' -r -f -a "any\t''
variants\t''
duplicate\t''
dead\t''
temporary\t''
tagged\t''
broken\t''
missing\t''
spikes\t''
redirects\t''
pages\t''
sitemap\t''
links\t''
waste\t''"
complete -c slugwatch -n "__fish_slugwatch_needs_command" -l stale-after -d 'Exit 3 when the newest request is older than this, such as 36h' -r
complete -c slugwatch -n "__fish_slugwatch_needs_command" -l log-format -d 'The server\'s own log_format or LogFormat string, or a preset\'s name' -r
complete -c slugwatch -n "__fish_slugwatch_needs_command" -l timezone -d 'The zone of times that have no offset, such as Europe/Berlin or +02:00' -r
complete -c slugwatch -n "__fish_slugwatch_needs_command" -l since -d 'Only requests from this date, timestamp or span ago (7d) on' -r
complete -c slugwatch -n "__fish_slugwatch_needs_command" -l until -d 'Only requests before this date, timestamp or span ago' -r
complete -c slugwatch -n "__fish_slugwatch_needs_command" -l host -d 'Only this site; repeatable' -r
complete -c slugwatch -n "__fish_slugwatch_needs_command" -l threads -d 'Threads to use [default: one for each core]' -r
complete -c slugwatch -n "__fish_slugwatch_needs_command" -l split-by -d 'Tell sites apart by this, in logs that have no host' -r -f -a "file\t'Each log name, less its rotation suffix, is a site'
folder\t'Each folder is a site'"
complete -c slugwatch -n "__fish_slugwatch_needs_command" -l state -d 'Remember between runs in this SQLite file, and read only what is new' -r -F
complete -c slugwatch -n "__fish_slugwatch_needs_command" -l keep-days -d 'Days that the state keeps, back from its newest request; it remembers this [default: 400]' -r
complete -c slugwatch -n "__fish_slugwatch_needs_command" -l max-memory -d 'Beyond this, use a temporary file, and judge only the busiest findings [default: 2GiB]' -r
complete -c slugwatch -n "__fish_slugwatch_needs_command" -l ignore -d 'Do not judge these paths, such as \'/api/*\'; repeatable' -r
complete -c slugwatch -n "__fish_slugwatch_needs_command" -l sitemap -d 'A local sitemap or sitemap index; repeatable' -r -F
complete -c slugwatch -n "__fish_slugwatch_needs_command" -l robots -d 'A local robots.txt' -r -F
complete -c slugwatch -n "__fish_slugwatch_needs_command" -l crawler-ranges -d 'A list of a crawler\'s addresses, as Google and Bing publish; repeatable' -r -F
complete -c slugwatch -n "__fish_slugwatch_needs_command" -l config -d 'A TOML file with settings; `slugwatch init` writes one' -r -F
complete -c slugwatch -n "__fish_slugwatch_needs_command" -l site -d 'Take the logs and the settings of this site in the config' -r
complete -c slugwatch -n "__fish_slugwatch_needs_command" -l case-sensitive -d 'Paths whose letter case matters, such as \'/s/*\'; repeatable' -r
complete -c slugwatch -n "__fish_slugwatch_needs_command" -l trailing-slash -d 'The form to prefer; with keep, both are pages of their own' -r -f -a "remove\t''
add\t''
keep\t''"
complete -c slugwatch -n "__fish_slugwatch_needs_command" -l drop-param -d 'Drop this query parameter too, such as sort; repeatable' -r
complete -c slugwatch -n "__fish_slugwatch_needs_command" -l keep-param -d 'Never drop this query parameter, such as ref; repeatable' -r
complete -c slugwatch -n "__fish_slugwatch_needs_command" -l against -d 'Ask this one server too, such as https://staging.example.com' -r
complete -c slugwatch -n "__fish_slugwatch_needs_command" -l user -d 'For basic authentication; or set SLUGWATCH_USER' -r
complete -c slugwatch -n "__fish_slugwatch_needs_command" -l header -d 'Send this too, such as \'Cookie: a=b\'; repeatable; or set SLUGWATCH_HEADER, one a line' -r
complete -c slugwatch -n "__fish_slugwatch_needs_command" -l ca -d 'Trust the certificates in this PEM file, for the site or a webhook' -r -F
complete -c slugwatch -n "__fish_slugwatch_needs_command" -l connect-to -d 'Connect there, and still send the URL\'s host name' -r
complete -c slugwatch -n "__fish_slugwatch_needs_command" -l rate -d 'Requests a second, at most [default: 10]' -r
complete -c slugwatch -n "__fish_slugwatch_needs_command" -l concurrency -d 'Requests at once, at most [default: 4]' -r
complete -c slugwatch -n "__fish_slugwatch_needs_command" -l max-requests -d 'Requests in all, at most [default: 100000]' -r
complete -c slugwatch -n "__fish_slugwatch_needs_command" -l max-time -d 'Stop asking after this long [default: 2h]' -r
complete -c slugwatch -n "__fish_slugwatch_needs_command" -l timeout -d 'Give up on a request after this long [default: 10s]' -r
complete -c slugwatch -n "__fish_slugwatch_needs_command" -l webhook -d 'Post news there too: Slack, Mattermost, Discord, Google Chat or any JSON; or set SLUGWATCH_WEBHOOK' -r
complete -c slugwatch -n "__fish_slugwatch_needs_command" -l exec -d 'Run this shell command too, with the news on its standard input' -r
complete -c slugwatch -n "__fish_slugwatch_needs_command" -l help-all -d 'Print every option and command'
complete -c slugwatch -n "__fish_slugwatch_needs_command" -l all -d 'Every row, and what is fine too'
complete -c slugwatch -n "__fish_slugwatch_needs_command" -l new-only -d 'Print only what has just broken, and other news once a week; needs --state'
complete -c slugwatch -n "__fish_slugwatch_needs_command" -s q -l quiet -d 'No progress bar, and no warnings on standard error'
complete -c slugwatch -n "__fish_slugwatch_needs_command" -l assets -d 'Judge styles, scripts, images, fonts and media too'
complete -c slugwatch -n "__fish_slugwatch_needs_command" -l dry-run -d 'List what would be asked first, and ask nothing'
complete -c slugwatch -n "__fish_slugwatch_needs_command" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c slugwatch -n "__fish_slugwatch_needs_command" -s V -l version -d 'Print version'
complete -c slugwatch -n "__fish_slugwatch_needs_command" -a "parse" -d 'Print each request as one JSON object, in input order'
complete -c slugwatch -n "__fish_slugwatch_needs_command" -a "crawl" -d 'Show what crawlers fetch, and what they never reach'
complete -c slugwatch -n "__fish_slugwatch_needs_command" -a "explain" -d 'Show all the evidence about one page'
complete -c slugwatch -n "__fish_slugwatch_needs_command" -a "sql" -d 'Answer any question about the requests, in SQL'
complete -c slugwatch -n "__fish_slugwatch_needs_command" -a "map" -d 'Pair the old URLs of a migration with the new ones'
complete -c slugwatch -n "__fish_slugwatch_needs_command" -a "redirects" -d 'Write redirect rules for a server'
complete -c slugwatch -n "__fish_slugwatch_needs_command" -a "verify" -d 'Check a table of old and new URLs against the logs, or the site'
complete -c slugwatch -n "__fish_slugwatch_needs_command" -a "watch" -d 'Follow logs as they grow, and alert when pages break'
complete -c slugwatch -n "__fish_slugwatch_needs_command" -a "each-site" -d 'Write the report of each site in a config, and an overview'
complete -c slugwatch -n "__fish_slugwatch_needs_command" -a "merge" -d 'Combine the state files of several servers or shards'
complete -c slugwatch -n "__fish_slugwatch_needs_command" -a "canon" -d 'Print the canonical form of each URL'
complete -c slugwatch -n "__fish_slugwatch_needs_command" -a "slugify" -d 'Print the slug for each title'
complete -c slugwatch -n "__fish_slugwatch_needs_command" -a "lint" -d 'Audit the style of URLs'
complete -c slugwatch -n "__fish_slugwatch_needs_command" -a "init" -d 'Write a commented config, and print how to run it from cron, systemd or Task Scheduler'
complete -c slugwatch -n "__fish_slugwatch_needs_command" -a "completions" -d 'Print a completion script for a shell'
complete -c slugwatch -n "__fish_slugwatch_needs_command" -a "man" -d 'Print the manual page'
complete -c slugwatch -n "__fish_slugwatch_using_subcommand parse" -l config -d 'A TOML file with settings' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand parse" -l log-format -d 'The server\'s own log_format or LogFormat string, or a preset\'s name' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand parse" -l timezone -d 'The zone of times that have no offset, such as Europe/Berlin or +02:00' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand parse" -l since -d 'Only requests from this date, timestamp or span ago (7d) on' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand parse" -l until -d 'Only requests before this date, timestamp or span ago' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand parse" -l host -d 'Only this site; repeatable' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand parse" -l threads -d 'Threads to use [default: one for each core]' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand parse" -s q -l quiet -d 'No progress bar, and no warnings on standard error'
complete -c slugwatch -n "__fish_slugwatch_using_subcommand parse" -s h -l help -d 'Print help'
complete -c slugwatch -n "__fish_slugwatch_using_subcommand crawl" -l crawler -d 'Only this crawler, or this kind: search, ai, ai-training, ai-search, ai-user or other; repeatable' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand crawl" -l by -d 'One table in place of the overview' -r -f -a "crawler\t''
section\t''
url\t''
parameter\t''
type\t''
day\t''
answer\t''"
complete -c slugwatch -n "__fish_slugwatch_using_subcommand crawl" -l compare -d 'Daily rates before and after this date; or of a month (2026-12) or the logs\' last span (7d), and the one before' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand crawl" -s o -l output -d 'Write a report there, in the format of its extension; repeatable' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand crawl" -l top -d 'Rows in each section' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand crawl" -l log-format -d 'The server\'s own log_format or LogFormat string, or a preset\'s name' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand crawl" -l timezone -d 'The zone of times that have no offset, such as Europe/Berlin or +02:00' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand crawl" -l since -d 'Only requests from this date, timestamp or span ago (7d) on' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand crawl" -l until -d 'Only requests before this date, timestamp or span ago' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand crawl" -l host -d 'Only this site; repeatable' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand crawl" -l threads -d 'Threads to use [default: one for each core]' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand crawl" -l split-by -d 'Tell sites apart by this, in logs that have no host' -r -f -a "file\t'Each log name, less its rotation suffix, is a site'
folder\t'Each folder is a site'"
complete -c slugwatch -n "__fish_slugwatch_using_subcommand crawl" -l state -d 'Remember between runs in this SQLite file, and read only what is new' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand crawl" -l keep-days -d 'Days that the state keeps, back from its newest request; it remembers this [default: 400]' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand crawl" -l max-memory -d 'Beyond this, use a temporary file, and judge only the busiest findings [default: 2GiB]' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand crawl" -l ignore -d 'Do not judge these paths, such as \'/api/*\'; repeatable' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand crawl" -l sitemap -d 'A local sitemap or sitemap index; repeatable' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand crawl" -l robots -d 'A local robots.txt' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand crawl" -l crawler-ranges -d 'A list of a crawler\'s addresses, as Google and Bing publish; repeatable' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand crawl" -l config -d 'A TOML file with settings; `slugwatch init` writes one' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand crawl" -l site -d 'Take the logs and the settings of this site in the config' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand crawl" -l case-sensitive -d 'Paths whose letter case matters, such as \'/s/*\'; repeatable' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand crawl" -l trailing-slash -d 'The form to prefer; with keep, both are pages of their own' -r -f -a "remove\t''
add\t''
keep\t''"
complete -c slugwatch -n "__fish_slugwatch_using_subcommand crawl" -l drop-param -d 'Drop this query parameter too, such as sort; repeatable' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand crawl" -l keep-param -d 'Never drop this query parameter, such as ref; repeatable' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand crawl" -l format -d 'The report\'s format [default: text]' -r -f -a "text\t''
json\t''
csv\t''
markdown\t''
html\t''"
complete -c slugwatch -n "__fish_slugwatch_using_subcommand crawl" -l all -d 'Every row, and what is fine too'
complete -c slugwatch -n "__fish_slugwatch_using_subcommand crawl" -s q -l quiet -d 'No progress bar, and no warnings on standard error'
complete -c slugwatch -n "__fish_slugwatch_using_subcommand crawl" -l assets -d 'Judge styles, scripts, images, fonts and media too'
complete -c slugwatch -n "__fish_slugwatch_using_subcommand crawl" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c slugwatch -n "__fish_slugwatch_using_subcommand explain" -s o -l output -d 'Write a report there, in the format of its extension; repeatable' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand explain" -l top -d 'Rows in each section' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand explain" -l log-format -d 'The server\'s own log_format or LogFormat string, or a preset\'s name' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand explain" -l timezone -d 'The zone of times that have no offset, such as Europe/Berlin or +02:00' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand explain" -l since -d 'Only requests from this date, timestamp or span ago (7d) on' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand explain" -l until -d 'Only requests before this date, timestamp or span ago' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand explain" -l host -d 'Only this site; repeatable' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand explain" -l threads -d 'Threads to use [default: one for each core]' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand explain" -l split-by -d 'Tell sites apart by this, in logs that have no host' -r -f -a "file\t'Each log name, less its rotation suffix, is a site'
folder\t'Each folder is a site'"
complete -c slugwatch -n "__fish_slugwatch_using_subcommand explain" -l state -d 'Remember between runs in this SQLite file, and read only what is new' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand explain" -l keep-days -d 'Days that the state keeps, back from its newest request; it remembers this [default: 400]' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand explain" -l max-memory -d 'Beyond this, use a temporary file, and judge only the busiest findings [default: 2GiB]' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand explain" -l ignore -d 'Do not judge these paths, such as \'/api/*\'; repeatable' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand explain" -l sitemap -d 'A local sitemap or sitemap index; repeatable' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand explain" -l robots -d 'A local robots.txt' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand explain" -l crawler-ranges -d 'A list of a crawler\'s addresses, as Google and Bing publish; repeatable' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand explain" -l config -d 'A TOML file with settings; `slugwatch init` writes one' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand explain" -l site -d 'Take the logs and the settings of this site in the config' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand explain" -l case-sensitive -d 'Paths whose letter case matters, such as \'/s/*\'; repeatable' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand explain" -l trailing-slash -d 'The form to prefer; with keep, both are pages of their own' -r -f -a "remove\t''
add\t''
keep\t''"
complete -c slugwatch -n "__fish_slugwatch_using_subcommand explain" -l drop-param -d 'Drop this query parameter too, such as sort; repeatable' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand explain" -l keep-param -d 'Never drop this query parameter, such as ref; repeatable' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand explain" -l format -d 'The report\'s format [default: text]' -r -f -a "text\t''
json\t''
markdown\t''
html\t''"
complete -c slugwatch -n "__fish_slugwatch_using_subcommand explain" -l requests -d 'List the requests behind it too, without addresses'
complete -c slugwatch -n "__fish_slugwatch_using_subcommand explain" -l all -d 'Every row, and what is fine too'
complete -c slugwatch -n "__fish_slugwatch_using_subcommand explain" -s q -l quiet -d 'No progress bar, and no warnings on standard error'
complete -c slugwatch -n "__fish_slugwatch_using_subcommand explain" -l assets -d 'Judge styles, scripts, images, fonts and media too'
complete -c slugwatch -n "__fish_slugwatch_using_subcommand explain" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c slugwatch -n "__fish_slugwatch_using_subcommand sql" -l log-format -d 'The server\'s own log_format or LogFormat string, or a preset\'s name' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand sql" -l timezone -d 'The zone of times that have no offset, such as Europe/Berlin or +02:00' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand sql" -l since -d 'Only requests from this date, timestamp or span ago (7d) on' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand sql" -l until -d 'Only requests before this date, timestamp or span ago' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand sql" -l host -d 'Only this site; repeatable' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand sql" -l threads -d 'Threads to use [default: one for each core]' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand sql" -l split-by -d 'Tell sites apart by this, in logs that have no host' -r -f -a "file\t'Each log name, less its rotation suffix, is a site'
folder\t'Each folder is a site'"
complete -c slugwatch -n "__fish_slugwatch_using_subcommand sql" -l state -d 'Remember between runs in this SQLite file, and read only what is new' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand sql" -l keep-days -d 'Days that the state keeps, back from its newest request; it remembers this [default: 400]' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand sql" -l max-memory -d 'Beyond this, use a temporary file, and judge only the busiest findings [default: 2GiB]' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand sql" -l ignore -d 'Do not judge these paths, such as \'/api/*\'; repeatable' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand sql" -l sitemap -d 'A local sitemap or sitemap index; repeatable' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand sql" -l robots -d 'A local robots.txt' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand sql" -l crawler-ranges -d 'A list of a crawler\'s addresses, as Google and Bing publish; repeatable' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand sql" -l config -d 'A TOML file with settings; `slugwatch init` writes one' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand sql" -l site -d 'Take the logs and the settings of this site in the config' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand sql" -l case-sensitive -d 'Paths whose letter case matters, such as \'/s/*\'; repeatable' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand sql" -l trailing-slash -d 'The form to prefer; with keep, both are pages of their own' -r -f -a "remove\t''
add\t''
keep\t''"
complete -c slugwatch -n "__fish_slugwatch_using_subcommand sql" -l drop-param -d 'Drop this query parameter too, such as sort; repeatable' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand sql" -l keep-param -d 'Never drop this query parameter, such as ref; repeatable' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand sql" -l format -r -f -a "text\t''
csv\t''
json\t''"
complete -c slugwatch -n "__fish_slugwatch_using_subcommand sql" -s q -l quiet -d 'No progress bar, and no warnings on standard error'
complete -c slugwatch -n "__fish_slugwatch_using_subcommand sql" -l assets -d 'Judge styles, scripts, images, fonts and media too'
complete -c slugwatch -n "__fish_slugwatch_using_subcommand sql" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c slugwatch -n "__fish_slugwatch_using_subcommand map" -l old -d 'The old URLs: a sitemap, a list, or a crawler\'s CSV; repeatable, and optional with logs' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand map" -l new -d 'The new URLs, in the same ways; repeatable [default: the sitemaps of --against]' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand map" -l old-site -d 'Ask the old site for its pages\' titles, such as https://example.com' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand map" -s o -l output -d 'Write there; what the file already has stays, and what is new is added' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand map" -l log-format -d 'The server\'s own log_format or LogFormat string, or a preset\'s name' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand map" -l timezone -d 'The zone of times that have no offset, such as Europe/Berlin or +02:00' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand map" -l since -d 'Only requests from this date, timestamp or span ago (7d) on' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand map" -l until -d 'Only requests before this date, timestamp or span ago' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand map" -l host -d 'Only this site; repeatable' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand map" -l threads -d 'Threads to use [default: one for each core]' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand map" -l split-by -d 'Tell sites apart by this, in logs that have no host' -r -f -a "file\t'Each log name, less its rotation suffix, is a site'
folder\t'Each folder is a site'"
complete -c slugwatch -n "__fish_slugwatch_using_subcommand map" -l state -d 'Remember between runs in this SQLite file, and read only what is new' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand map" -l keep-days -d 'Days that the state keeps, back from its newest request; it remembers this [default: 400]' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand map" -l max-memory -d 'Beyond this, use a temporary file, and judge only the busiest findings [default: 2GiB]' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand map" -l ignore -d 'Do not judge these paths, such as \'/api/*\'; repeatable' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand map" -l sitemap -d 'A local sitemap or sitemap index; repeatable' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand map" -l robots -d 'A local robots.txt' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand map" -l crawler-ranges -d 'A list of a crawler\'s addresses, as Google and Bing publish; repeatable' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand map" -l config -d 'A TOML file with settings; `slugwatch init` writes one' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand map" -l site -d 'Take the logs and the settings of this site in the config' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand map" -l case-sensitive -d 'Paths whose letter case matters, such as \'/s/*\'; repeatable' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand map" -l trailing-slash -d 'The form to prefer; with keep, both are pages of their own' -r -f -a "remove\t''
add\t''
keep\t''"
complete -c slugwatch -n "__fish_slugwatch_using_subcommand map" -l drop-param -d 'Drop this query parameter too, such as sort; repeatable' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand map" -l keep-param -d 'Never drop this query parameter, such as ref; repeatable' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand map" -l against -d 'Ask this one server too, such as https://staging.example.com' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand map" -l user -d 'For basic authentication; or set SLUGWATCH_USER' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand map" -l header -d 'Send this too, such as \'Cookie: a=b\'; repeatable; or set SLUGWATCH_HEADER, one a line' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand map" -l ca -d 'Trust the certificates in this PEM file, for the site or a webhook' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand map" -l connect-to -d 'Connect there, and still send the URL\'s host name' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand map" -l rate -d 'Requests a second, at most [default: 10]' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand map" -l concurrency -d 'Requests at once, at most [default: 4]' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand map" -l max-requests -d 'Requests in all, at most [default: 100000]' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand map" -l max-time -d 'Stop asking after this long [default: 2h]' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand map" -l timeout -d 'Give up on a request after this long [default: 10s]' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand map" -l replace -d 'Write the file anew, without what it has'
complete -c slugwatch -n "__fish_slugwatch_using_subcommand map" -s q -l quiet -d 'No progress bar, and no warnings on standard error'
complete -c slugwatch -n "__fish_slugwatch_using_subcommand map" -l assets -d 'Judge styles, scripts, images, fonts and media too'
complete -c slugwatch -n "__fish_slugwatch_using_subcommand map" -l dry-run -d 'List what would be asked first, and ask nothing'
complete -c slugwatch -n "__fish_slugwatch_using_subcommand map" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c slugwatch -n "__fish_slugwatch_using_subcommand redirects" -l server -d 'Whose syntax to write' -r -f -a "nginx\t''
apache\t''
htaccess\t''
caddy\t''
iis\t''
netlify\t''
cloudflare\t''
wordpress\t''
csv\t''"
complete -c slugwatch -n "__fish_slugwatch_using_subcommand redirects" -l from -d 'Take the rules from a reviewed CSV with the columns old, new and reason' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand redirects" -s o -l output -d 'Write there; what the file already has stays, and what is new is added' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand redirects" -l log-format -d 'The server\'s own log_format or LogFormat string, or a preset\'s name' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand redirects" -l timezone -d 'The zone of times that have no offset, such as Europe/Berlin or +02:00' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand redirects" -l since -d 'Only requests from this date, timestamp or span ago (7d) on' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand redirects" -l until -d 'Only requests before this date, timestamp or span ago' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand redirects" -l host -d 'Only this site; repeatable' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand redirects" -l threads -d 'Threads to use [default: one for each core]' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand redirects" -l split-by -d 'Tell sites apart by this, in logs that have no host' -r -f -a "file\t'Each log name, less its rotation suffix, is a site'
folder\t'Each folder is a site'"
complete -c slugwatch -n "__fish_slugwatch_using_subcommand redirects" -l state -d 'Remember between runs in this SQLite file, and read only what is new' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand redirects" -l keep-days -d 'Days that the state keeps, back from its newest request; it remembers this [default: 400]' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand redirects" -l max-memory -d 'Beyond this, use a temporary file, and judge only the busiest findings [default: 2GiB]' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand redirects" -l ignore -d 'Do not judge these paths, such as \'/api/*\'; repeatable' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand redirects" -l sitemap -d 'A local sitemap or sitemap index; repeatable' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand redirects" -l robots -d 'A local robots.txt' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand redirects" -l crawler-ranges -d 'A list of a crawler\'s addresses, as Google and Bing publish; repeatable' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand redirects" -l config -d 'A TOML file with settings; `slugwatch init` writes one' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand redirects" -l site -d 'Take the logs and the settings of this site in the config' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand redirects" -l case-sensitive -d 'Paths whose letter case matters, such as \'/s/*\'; repeatable' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand redirects" -l trailing-slash -d 'The form to prefer; with keep, both are pages of their own' -r -f -a "remove\t''
add\t''
keep\t''"
complete -c slugwatch -n "__fish_slugwatch_using_subcommand redirects" -l drop-param -d 'Drop this query parameter too, such as sort; repeatable' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand redirects" -l keep-param -d 'Never drop this query parameter, such as ref; repeatable' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand redirects" -l against -d 'Ask this one server too, such as https://staging.example.com' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand redirects" -l user -d 'For basic authentication; or set SLUGWATCH_USER' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand redirects" -l header -d 'Send this too, such as \'Cookie: a=b\'; repeatable; or set SLUGWATCH_HEADER, one a line' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand redirects" -l ca -d 'Trust the certificates in this PEM file, for the site or a webhook' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand redirects" -l connect-to -d 'Connect there, and still send the URL\'s host name' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand redirects" -l rate -d 'Requests a second, at most [default: 10]' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand redirects" -l concurrency -d 'Requests at once, at most [default: 4]' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand redirects" -l max-requests -d 'Requests in all, at most [default: 100000]' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand redirects" -l max-time -d 'Stop asking after this long [default: 2h]' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand redirects" -l timeout -d 'Give up on a request after this long [default: 10s]' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand redirects" -l exact -d 'A rule for each URL, and none for a pattern or a host'
complete -c slugwatch -n "__fish_slugwatch_using_subcommand redirects" -l replace -d 'Write the file anew, without what it has'
complete -c slugwatch -n "__fish_slugwatch_using_subcommand redirects" -s q -l quiet -d 'No progress bar, and no warnings on standard error'
complete -c slugwatch -n "__fish_slugwatch_using_subcommand redirects" -l assets -d 'Judge styles, scripts, images, fonts and media too'
complete -c slugwatch -n "__fish_slugwatch_using_subcommand redirects" -l dry-run -d 'List what would be asked first, and ask nothing'
complete -c slugwatch -n "__fish_slugwatch_using_subcommand redirects" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c slugwatch -n "__fish_slugwatch_using_subcommand verify" -l old -d 'The old site\'s URLs, to try the patterns on: a sitemap, a list, or a crawler\'s CSV; repeatable' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand verify" -s o -l output -d 'Write a report there, in the format of its extension; repeatable' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand verify" -l top -d 'Rows in each section' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand verify" -l log-format -d 'The server\'s own log_format or LogFormat string, or a preset\'s name' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand verify" -l timezone -d 'The zone of times that have no offset, such as Europe/Berlin or +02:00' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand verify" -l since -d 'Only requests from this date, timestamp or span ago (7d) on' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand verify" -l until -d 'Only requests before this date, timestamp or span ago' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand verify" -l host -d 'Only this site; repeatable' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand verify" -l threads -d 'Threads to use [default: one for each core]' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand verify" -l split-by -d 'Tell sites apart by this, in logs that have no host' -r -f -a "file\t'Each log name, less its rotation suffix, is a site'
folder\t'Each folder is a site'"
complete -c slugwatch -n "__fish_slugwatch_using_subcommand verify" -l state -d 'Remember between runs in this SQLite file, and read only what is new' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand verify" -l keep-days -d 'Days that the state keeps, back from its newest request; it remembers this [default: 400]' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand verify" -l max-memory -d 'Beyond this, use a temporary file, and judge only the busiest findings [default: 2GiB]' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand verify" -l ignore -d 'Do not judge these paths, such as \'/api/*\'; repeatable' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand verify" -l sitemap -d 'A local sitemap or sitemap index; repeatable' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand verify" -l robots -d 'A local robots.txt' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand verify" -l crawler-ranges -d 'A list of a crawler\'s addresses, as Google and Bing publish; repeatable' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand verify" -l config -d 'A TOML file with settings; `slugwatch init` writes one' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand verify" -l site -d 'Take the logs and the settings of this site in the config' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand verify" -l case-sensitive -d 'Paths whose letter case matters, such as \'/s/*\'; repeatable' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand verify" -l trailing-slash -d 'The form to prefer; with keep, both are pages of their own' -r -f -a "remove\t''
add\t''
keep\t''"
complete -c slugwatch -n "__fish_slugwatch_using_subcommand verify" -l drop-param -d 'Drop this query parameter too, such as sort; repeatable' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand verify" -l keep-param -d 'Never drop this query parameter, such as ref; repeatable' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand verify" -l against -d 'Ask this one server too, such as https://staging.example.com' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand verify" -l user -d 'For basic authentication; or set SLUGWATCH_USER' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand verify" -l header -d 'Send this too, such as \'Cookie: a=b\'; repeatable; or set SLUGWATCH_HEADER, one a line' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand verify" -l ca -d 'Trust the certificates in this PEM file, for the site or a webhook' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand verify" -l connect-to -d 'Connect there, and still send the URL\'s host name' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand verify" -l rate -d 'Requests a second, at most [default: 10]' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand verify" -l concurrency -d 'Requests at once, at most [default: 4]' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand verify" -l max-requests -d 'Requests in all, at most [default: 100000]' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand verify" -l max-time -d 'Stop asking after this long [default: 2h]' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand verify" -l timeout -d 'Give up on a request after this long [default: 10s]' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand verify" -l format -d 'The report\'s format [default: text]' -r -f -a "text\t''
json\t''
markdown\t''
html\t''"
complete -c slugwatch -n "__fish_slugwatch_using_subcommand verify" -l all -d 'Every row, and what is fine too'
complete -c slugwatch -n "__fish_slugwatch_using_subcommand verify" -s q -l quiet -d 'No progress bar, and no warnings on standard error'
complete -c slugwatch -n "__fish_slugwatch_using_subcommand verify" -l assets -d 'Judge styles, scripts, images, fonts and media too'
complete -c slugwatch -n "__fish_slugwatch_using_subcommand verify" -l dry-run -d 'List what would be asked first, and ask nothing'
complete -c slugwatch -n "__fish_slugwatch_using_subcommand verify" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c slugwatch -n "__fish_slugwatch_using_subcommand watch" -l format -d 'With json, each alert is one line' -r -f -a "text\t''
json\t''"
complete -c slugwatch -n "__fish_slugwatch_using_subcommand watch" -l ca -d 'Trust the certificates in this PEM file too, for the webhook' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand watch" -l log-format -d 'The server\'s own log_format or LogFormat string, or a preset\'s name' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand watch" -l timezone -d 'The zone of times that have no offset, such as Europe/Berlin or +02:00' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand watch" -l since -d 'Only requests from this date, timestamp or span ago (7d) on' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand watch" -l until -d 'Only requests before this date, timestamp or span ago' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand watch" -l host -d 'Only this site; repeatable' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand watch" -l threads -d 'Threads to use [default: one for each core]' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand watch" -l split-by -d 'Tell sites apart by this, in logs that have no host' -r -f -a "file\t'Each log name, less its rotation suffix, is a site'
folder\t'Each folder is a site'"
complete -c slugwatch -n "__fish_slugwatch_using_subcommand watch" -l state -d 'Remember between runs in this SQLite file, and read only what is new' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand watch" -l keep-days -d 'Days that the state keeps, back from its newest request; it remembers this [default: 400]' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand watch" -l max-memory -d 'Beyond this, use a temporary file, and judge only the busiest findings [default: 2GiB]' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand watch" -l ignore -d 'Do not judge these paths, such as \'/api/*\'; repeatable' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand watch" -l sitemap -d 'A local sitemap or sitemap index; repeatable' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand watch" -l robots -d 'A local robots.txt' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand watch" -l crawler-ranges -d 'A list of a crawler\'s addresses, as Google and Bing publish; repeatable' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand watch" -l config -d 'A TOML file with settings; `slugwatch init` writes one' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand watch" -l site -d 'Take the logs and the settings of this site in the config' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand watch" -l case-sensitive -d 'Paths whose letter case matters, such as \'/s/*\'; repeatable' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand watch" -l trailing-slash -d 'The form to prefer; with keep, both are pages of their own' -r -f -a "remove\t''
add\t''
keep\t''"
complete -c slugwatch -n "__fish_slugwatch_using_subcommand watch" -l drop-param -d 'Drop this query parameter too, such as sort; repeatable' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand watch" -l keep-param -d 'Never drop this query parameter, such as ref; repeatable' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand watch" -l webhook -d 'Post news there too: Slack, Mattermost, Discord, Google Chat or any JSON; or set SLUGWATCH_WEBHOOK' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand watch" -l exec -d 'Run this shell command too, with the news on its standard input' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand watch" -s q -l quiet -d 'No progress bar, and no warnings on standard error'
complete -c slugwatch -n "__fish_slugwatch_using_subcommand watch" -l assets -d 'Judge styles, scripts, images, fonts and media too'
complete -c slugwatch -n "__fish_slugwatch_using_subcommand watch" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c slugwatch -n "__fish_slugwatch_using_subcommand each-site" -l config -d 'A TOML file with a [[site]] table for each' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand each-site" -s o -l output -d 'The folder for NAME.html and index.html' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand each-site" -l format -d 'Of the overview that is printed' -r -f -a "text\t''
json\t''
markdown\t''
html\t''"
complete -c slugwatch -n "__fish_slugwatch_using_subcommand each-site" -l new-only -d 'Print and deliver each site\'s news, in place of the overview'
complete -c slugwatch -n "__fish_slugwatch_using_subcommand each-site" -s q -l quiet -d 'No progress bar, and no warnings on standard error'
complete -c slugwatch -n "__fish_slugwatch_using_subcommand each-site" -s h -l help -d 'Print help'
complete -c slugwatch -n "__fish_slugwatch_using_subcommand merge" -s o -l output -d 'The state to write; it may be one of the inputs' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand merge" -l max-memory -d 'Beyond this, use a temporary file [default: 2GiB]' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand merge" -l drop-damaged -d 'Leave out what is damaged in them, and say which days that was'
complete -c slugwatch -n "__fish_slugwatch_using_subcommand merge" -s h -l help -d 'Print help'
complete -c slugwatch -n "__fish_slugwatch_using_subcommand canon" -l format -d 'With json, each line also says what differed' -r -f -a "text\t''
json\t''"
complete -c slugwatch -n "__fish_slugwatch_using_subcommand canon" -l config -d 'A TOML file with settings; `slugwatch init` writes one' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand canon" -l site -d 'Take the logs and the settings of this site in the config' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand canon" -l case-sensitive -d 'Paths whose letter case matters, such as \'/s/*\'; repeatable' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand canon" -l trailing-slash -d 'The form to prefer; with keep, both are pages of their own' -r -f -a "remove\t''
add\t''
keep\t''"
complete -c slugwatch -n "__fish_slugwatch_using_subcommand canon" -l drop-param -d 'Drop this query parameter too, such as sort; repeatable' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand canon" -l keep-param -d 'Never drop this query parameter, such as ref; repeatable' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand canon" -s h -l help -d 'Print help'
complete -c slugwatch -n "__fish_slugwatch_using_subcommand slugify" -l max-length -d 'Cut at the last hyphen within this length' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand slugify" -l lang -d 'The title\'s language; de writes ae, oe and ue' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand slugify" -l taken -d 'Slugs that are in use, one a line' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand slugify" -l qualifier -d 'Append this on a clash, in place of a counter' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand slugify" -l reserved -d 'Slugs that may not be used, in place of new, edit, admin and the like' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand slugify" -l format -r -f -a "text\t''
json\t''"
complete -c slugwatch -n "__fish_slugwatch_using_subcommand slugify" -s h -l help -d 'Print help'
complete -c slugwatch -n "__fish_slugwatch_using_subcommand lint" -l sitemap -d 'Audit the URLs of a local sitemap; repeatable' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand lint" -l logs -d 'Audit the live pages in these logs' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand lint" -l format -r -f -a "text\t''
json\t''"
complete -c slugwatch -n "__fish_slugwatch_using_subcommand lint" -l config -d 'A TOML file with settings; `slugwatch init` writes one' -r -F
complete -c slugwatch -n "__fish_slugwatch_using_subcommand lint" -l site -d 'Take the logs and the settings of this site in the config' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand lint" -l case-sensitive -d 'Paths whose letter case matters, such as \'/s/*\'; repeatable' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand lint" -l trailing-slash -d 'The form to prefer; with keep, both are pages of their own' -r -f -a "remove\t''
add\t''
keep\t''"
complete -c slugwatch -n "__fish_slugwatch_using_subcommand lint" -l drop-param -d 'Drop this query parameter too, such as sort; repeatable' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand lint" -l keep-param -d 'Never drop this query parameter, such as ref; repeatable' -r
complete -c slugwatch -n "__fish_slugwatch_using_subcommand lint" -l advice -d 'Add advice on depth, dates, length and stop words'
complete -c slugwatch -n "__fish_slugwatch_using_subcommand lint" -s h -l help -d 'Print help'
complete -c slugwatch -n "__fish_slugwatch_using_subcommand init" -l systemd -d 'Print only the systemd unit that runs watch with this config'
complete -c slugwatch -n "__fish_slugwatch_using_subcommand init" -s h -l help -d 'Print help'
complete -c slugwatch -n "__fish_slugwatch_using_subcommand completions" -s h -l help -d 'Print help'
complete -c slugwatch -n "__fish_slugwatch_using_subcommand man" -s h -l help -d 'Print help'
