# One panel of bars for each workload. The bars share a scale only within their panel.
def panels: [
  {workload: "gray-1080p", title: "A 1080p frame to gray"},
  {workload: "sparse", title: "500 small windows of 4K"},
  {workload: "matmul", title: "A matrix product"}
];
def ways: [
  {way: "pageable-copies", name: "Pageable copies"},
  {way: "pinned-copies", name: "Pinned copies"},
  {way: "zero-copy", name: "Zero-copy"},
  {way: "zcbuf", name: "zcbuf"}
];
def left: 125;
def panel_width: 215;
def longest_bar: 145;
def top($row): 62 + 26 * $row;

def text($x; $y; $style; $words): @html "<text x=\"\($x)\" y=\"\($y)\" " + $style + @html ">\($words)</text>";
def bold_if($way): if $way == "zcbuf" then "font-weight=\"bold\"" else "font-weight=\"normal\"" end;

def row($workload; $way):
  first(.results[] | select(.workload == $workload and .way == $way and (.device | startswith("cuda"))))
  // error("the results have no CUDA row \($way) for \($workload)");

def panel($column; $panel):
  [row($panel.workload; ways[].way)] as $rows
  | (left + panel_width * $column) as $x
  | ($rows | map(.median_us) | max) as $most
  | text($x; 52; "font-weight=\"bold\""; $panel.title),
    ($rows | to_entries[] | .key as $row | .value
     | ([2, longest_bar * .median_us / $most] | max | round) as $width
     | (if .way == "zcbuf" then "#1a7f37" else "#afb8c1" end) as $colour
     | (if .input then " (\(.input.verdict))" else "" end) as $choice
     | "<rect x=\"\($x)\" y=\"\(top($row))\" width=\"\($width)\" height=\"18\" fill=\"\($colour)\"/>",
       text($x + $width + 5; top($row) + 14; bold_if(.way); "\(.median_us | round)\($choice)"));

if .quick then error("a quick run's times mean nothing") else . end
| row(panels[0].workload; "zcbuf").device as $id
| "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"780\" height=\"174\" font-family=\"sans-serif\" font-size=\"13\" fill=\"#1f2328\">",
  "<rect width=\"780\" height=\"174\" rx=\"6\" fill=\"#ffffff\"/>",
  text(10; 22; "fill=\"#59636e\""; "Microseconds from host memory through a kernel and back; less is better. \(.devices[] | select(.id == $id).name), CUDA."),
  (ways | to_entries[] | text(10; top(.key) + 14; bold_if(.value.way); .value.name)),
  (range(panels | length) as $column | panel($column; panels[$column])),
  "</svg>"
