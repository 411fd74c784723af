# Reads a treebank twice, and spreads a sample of about MOST words over it in runs of ten sentences.
# One sentence in 25 goes to the file DEV. All lose XPOS, which means something else in each treebank.
BEGIN { RS = ""; FS = "\n" }
NR == FNR { for (i = 1; i <= NF; i++) words += $i ~ /^[0-9]+\t/; next }
{
  run = int((FNR - 1) / 10)
  if (words > most && int((run + 1) * most / words) == int(run * most / words)) next
  sentence = "# lang = " language "\n"
  for (i = 1; i <= NF; i++) {
    if (split($i, cell, "\t") == 10 && $i !~ /^#/) {
      cell[5] = "_"
      for (c = 1; c <= 10; c++) sentence = sentence cell[c] (c < 10 ? "\t" : "\n")
    } else if ($i ~ /^# (text =|newpar|newdoc)/) sentence = sentence $i "\n"
  }
  if (++kept % 25 == 0) print sentence >> dev
  else print sentence
}
