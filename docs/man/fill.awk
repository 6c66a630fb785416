# Fills in a manual page: @VERSION@, and for "@help PROGRAM" the lists that its --help prints.
$1 != "@help" {
    sub(/@VERSION@/, version)
    print
    next
}
{
    command = build "/" $2 " --help"
    while ((command | getline line) > 0) {
        gsub(/\\/, "\\e", line)
        gsub(/-/, "\\-", line)
        if (line ~ /^[A-Z][a-z]*:$/) {
            section = toupper(substr(line, 1, length(line) - 1))
            print ".SH " section
        } else if (line ~ /^  / && section == "EXAMPLES") {
            print ".nf\n" line "\n.fi"
        } else if (line ~ /^  /) {
            gap = match(substr(line, 3), /  +/)
            print ".TP\n.B " substr(line, 3, gap - 1) "\n\\&" substr(line, 2 + gap + RLENGTH)
        } else if (section != "" && line != "") {
            print ".PP\n\\&" line
        }
    }
    close(command)
}
