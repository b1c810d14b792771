// Typesets the trees of trees.py. Their text only ever becomes text: nothing here evaluates a string.

#let roles = (value: rgb("#0b5cad"), gradient: rgb("#b34700"), update: rgb("#7a3fb0"))
#let soft = rgb("#565d67")
#let faint = rgb("#b9bcc2")

// Shrinks what is too wide for its line.
#let fitted(body) = layout(room => {
  let width = measure(body).width
  if width <= room.width { body } else { scale(room.width / width * 100%, reflow: true, box(width: width, body)) }
})

#let wrappers = (
  fenced: math.lr, overline: math.overline, underline: math.underline, overbrace: math.overbrace,
  underbrace: math.underbrace, cancel: math.cancel, hidden: hide, full-size: math.display,
  bcancel: math.cancel.with(inverted: true), bold: math.bold, italic: body => skew(ax: -12deg, math.equation(body)),
  boxed: body => box(stroke: 0.5pt, outset: (y: 2.5pt), inset: (x: 2.5pt),
    text(top-edge: "bounds", bottom-edge: "bounds", math.equation(body))),
)

#let maths(node) = {
  let (tag, first, ..rest) = node
  if tag == "symbol" { [#symbol(first)] }
  else if tag == "upright" { math.upright([#first]) }
  else if tag == "all" { []; for child in first { maths(child) } }
  else if tag == "role" { text(fill: roles.at(first), maths(rest.at(0))) }
  else if tag == "colour" { text(fill: rgb(first), maths(rest.at(0))) }
  else if tag == "operator" { math.op(first) }
  else if tag == "space" { h(first * 1em) }
  else if tag == "code" { raw(first) }
  else if tag == "fraction" { math.frac(maths(first), maths(rest.at(0))) }
  else if tag == "stack" { math.vec(delim: none, maths(first), maths(rest.at(0))) }
  else if tag == "root" { math.root(if rest.at(0) != none { maths(rest.at(0)) }, maths(first)) }
  else if tag == "accent" { math.accent(maths(first), rest.at(0)) }
  else if tag == "scripts" {
    let (scripts, as-limits) = rest
    for (place, script) in scripts { scripts.insert(place, maths(script)) }
    math.attach(if as-limits { math.limits(maths(first)) } else { maths(first) }, ..scripts)
  } else if tag in ("matrix", "aligned") {
    let rows = for row in first { (for cell in row { (maths(cell),) },) }
    if tag == "aligned" { rows.map(row => row.join($&$.body)).join(linebreak()) }
    else {
      let (is-left, rules, is-dashed) = rest
      let pen = (thickness: 0.4pt, dash: if is-dashed { "dashed" })
      math.mat(delim: none, column-gap: 0.7em, row-gap: 0.3em, align: if is-left { left } else { center },
        augment: (..rules, stroke: pen), ..rows)
    }
  } else { wrappers.at(tag)(maths(first)) }
}

#let inline(node) = math.equation(maths(node))
#let large(node) = box(math.equation(math.display(maths(node))))

// Displayed maths that would have to shrink too far runs on over several lines instead.
#let displayed(node) = layout(room => {
  let whole = box(math.equation(block: true, maths(node)))
  if measure(whole).width * 0.75 <= room.width { return fitted(whole) }
  for row in if node.first() == "aligned" { node.at(1) } else { ((node,),) } {
    let line = inline(("all", row))
    block(spacing: 0.8em, if measure(line, width: room.width * 0.5).height > 1.5 * measure(line).height {
      par(hanging-indent: 1.5em, line)
    } else { fitted(box(line)) })
  }
})

#let prose(node) = {
  let (tag, ..rest) = node
  let first = rest.at(0, default: none)
  if tag == "text" { first }
  else if tag == "break" { linebreak() }
  else if tag == "code" { raw(first) }
  else if tag == "listing" { raw(first, block: true) }
  else if tag == "maths" { inline(first) }
  else if tag == "display" { block(above: 0.9em, below: 0.9em, inset: (left: 1em), displayed(first)) }
  else if tag == "table" {
    let cells = for row in first { for cell in row { (prose(cell),) } }
    let rules(x, y) = (bottom: if y == 0 { 0.6pt } else { 0.3pt + faint })
    block(table(columns: first.at(0).len(), stroke: rules, inset: (x: 8pt, y: 4.5pt), ..cells))
  } else {
    let children = for child in first { (prose(child),) } + ()
    if tag == "list" { list(..children) }
    else if tag == "enum" { enum(start: rest.at(1), ..children) }
    else if tag == "strong" { strong(children.join()) }
    else if tag == "emph" { emph(children.join()) }
    else if tag == "quote" { pad(left: 1.5em, children.join()) }
    else if tag == "par" { children.join(); parbreak() }
    else { children.join() }
  }
}
