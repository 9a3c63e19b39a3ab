# Turns the output of --help into a man page. Variables: name, version, related (page names).

function escaped(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    gsub(/'/, "\\(aq", text)
    sub(/^\./, "\\\\\\&.", text)
    return text
}

function trimmed(text) {
    sub(/^ +/, "", text)
    return text
}

function emit(line) {
    body = body line "\n"
}

# A block is "prose", "list", "literal" or, between two of them, "".
function begin_block(kind) {
    if (kind == block)
        return
    if (block == "literal")
        emit(".fi")
    if (kind != "" && kind != "list" && !after_heading)
        emit(".PP")
    if (kind == "literal")
        emit(".nf")
    block = kind
    if (kind != "")
        after_heading = 0
}

function heading(text) {
    begin_block("")
    emit(".SH " toupper(text))
    section = text
    after_heading = 1
}

function entry(line, gap) {
    begin_block("list")
    gap = match(line, /  +/)
    emit(".TP\n\\fB" escaped(gap ? substr(line, 1, gap - 1) : line) "\\fR")
    if (gap)
        emit(escaped(trimmed(substr(line, gap))))
}

NR == 1 {
    heading("Synopsis")
    sub(/^Usage:/, "")
}
section == "Synopsis" && /^$/ { heading("Description"); next }
section == "Synopsis" { begin_block("literal"); emit(escaped(trimmed($0))); next }
/^$/ { begin_block(""); next }
/^[^ ].*:$/ && block == "" { heading(substr($0, 1, length($0) - 1)); next }
/^[^ ]/ {
    if (section == "Description")
        description = description " " $0
    begin_block("prose")
    emit(escaped($0))
    next
}
/^        / && block == "list" { emit(escaped(trimmed($0))); next }
block != "literal" && (/^ +-/ || section == "Commands") { entry(trimmed($0)); next }
{ begin_block("literal"); emit(escaped(substr($0, 3))) }

END {
    heading("See also")
    count = split(related, pages)
    for (at = 1; at <= count; at++)
        emit(".BR " escaped(pages[at]) " (1)" (at < count ? "," : ""))
    sub(/[.:]( .*)?$/, "", description)
    description = trimmed(description)
    print ".TH " toupper(name) " 1 \"\" \"" version "\" \"User Commands\""
    print ".SH NAME"
    print escaped(name) " \\- " escaped(tolower(substr(description, 1, 1)) substr(description, 2))
    printf "%s", body
}
