# Reads the XML that cmark-gfm makes of one page, and writes these files into `folder`:
#   anchors  each heading's anchor, as GitHub makes it
#   links    LINE DESTINATION, of links and images
#   spans    the text of each inline piece of code
#   blocks   LINE LANGUAGE FILE, where FILE is in `folder` too and has the block's text

function attribute(name) {
    if (!match($0, " " name "=\"[^\"]*"))
        return ""
    return unescape(substr($0, RSTART + length(name) + 3, RLENGTH - length(name) - 3))
}

function unescape(text) {
    gsub(/&lt;/, "<", text)
    gsub(/&gt;/, ">", text)
    gsub(/&quot;/, "\"", text)
    gsub(/&amp;/, "\\&", text)
    return text
}

function content(    text) {
    text = $0
    gsub(/^ *<[^>]*>|<\/[a-z_]*>$/, "", text)
    return unescape(text)
}

BEGIN {
    split("anchors links spans blocks", lists)
    for (i in lists)
        printf "" >(folder "/" lists[i])
}

/<code_block / {
    line = attribute("sourcepos") + 0
    split(attribute("info") " none", words)
    language = words[1]
    if (language ~ /^(sh|text|console)$/)
        block = "line-" line "." language
    else
        block = anchor (++blocks[anchor] > 1 ? "-" blocks[anchor] : "") ".inc"
    print line, language, block >(folder "/blocks")
    sub(/^ *<[^>]*>/, "")
}

block {
    ended = sub(/<\/code_block>$/, "")
    print unescape($0) >(folder "/" block)
    if (ended)
        block = ""
    next
}

/<(link|image) / { print attribute("sourcepos") + 0, attribute("destination") >(folder "/links") }
/<code / { print content() >(folder "/spans") }

/<heading / { heading = "" }
/<(text|code) / { heading = heading content() }
/<\/heading>/ {
    anchor = tolower(heading)
    gsub(/[^a-z0-9_ -]/, "", anchor)
    gsub(/ /, "-", anchor)
    earlier = headings[anchor]++
    if (earlier)
        anchor = anchor "-" earlier
    print anchor >(folder "/anchors")
}
