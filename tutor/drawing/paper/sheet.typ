// The layout of worksheets and keys. Its one input is JSON, from pdf.py.

#import "content.typ": faint, fitted, inline, large, prose, soft

#let job = json(bytes(sys.inputs.job))
#let line-height = 7mm
#let small(body) = text(size: 8pt, fill: soft, body)
#let worth(points) = [#points #if points == "1" [point] else [points]]

#set document(title: job.handouts.first().title)
#set text(font: "New Computer Modern", size: 10.5pt)
#set par(spacing: 0.9em)
#show heading.where(level: 1): set text(size: 18pt)
#show heading.where(level: 2): set text(size: 13pt)
#show heading.where(level: 2): set block(above: 1.8em, below: 0.9em)
#show heading.where(level: 3): it => block(above: 1.6em, below: 1em, sticky: true, width: 100%,
  stroke: (bottom: 0.4pt + faint), inset: (bottom: 4pt), text(size: 9pt, fill: soft, tracking: 0.6pt, upper(it.body)))

#let facts(lines-by-title) = grid(
  columns: (15mm, 1fr), row-gutter: 1em,
  ..for (title, lines) in lines-by-title {
    let set-out = layout(room => par(leading: 0.9em, for line in lines {
      let body = large(line)
      if measure(body).width > room.width { box(fitted(body)) } else { body }
      h(1.8em, weak: true)
    }))
    (pad(top: 2pt, small(upper(title))), set-out)
  },
)

#let graph(drawn) = block(above: 1.2em, below: 1.2em, width: 100%, breakable: drawn.height > 560, {
  for strip in drawn.strips {
    block(spacing: 4pt, width: 100%, align(if drawn.strips.len() > 1 { left } else { center },
      image(bytes(strip.svg), format: "svg", width: strip.width * 1pt, alt: "The computation graph")))
  }
  small(drawn.caption)
})

// Boxes, so that narrow figures share a line.
#let drawing(drawn) = box(width: calc.max(drawn.width, 230) * 1pt, {
  if drawn.svg != none { image(bytes(drawn.svg), format: "svg", width: drawn.width * 1pt) }
  block(above: 4pt, small(prose(drawn.caption)))
})

#let blank(spot) = {
  let label = if spot.label != none { large(("all", (spot.label, ("symbol", "=")))) }
  if spot.rows == 0 {
    grid(columns: (auto, 1fr), column-gutter: 0.5em, align: horizon, label,
      box(width: 100%, height: 7mm, stroke: (bottom: 0.5pt + soft)))
  } else {
    let boxes = grid(columns: (calc.min(19mm, 130mm / spot.columns),) * spot.columns, rows: (8mm,) * spot.rows,
      stroke: 0.5pt + soft, ..([],) * (spot.rows * spot.columns))
    box(inset: (right: 1.5em), grid(columns: 2, column-gutter: 0.5em, align: horizon, label, boxes))
  }
}

#let choice(letter, option) = grid(
  columns: (5mm, 6mm, 1fr),
  box(width: 3mm, height: 3mm, stroke: 0.5pt, fill: if option.ticked { black }), [#letter.], prose(option.text),
)

#let question(asked) = {
  if asked.heading != "" { heading(level: 3, asked.heading) }
  let margin = align(right, small[#if asked.key != "" [#worth(asked.points) \ #text(size: 6.5pt, raw(asked.key))]])
  // A long working may run over a page, but a question stays with its room to write.
  block(above: 1.3em, breakable: asked.is_long, grid(columns: (8mm, 1fr, 27mm), if asked.number > 0 { strong[#asked.number.] }, {
    if asked.scope != "" { emph[#asked.scope. ] }
    prose(asked.prompt)
    for (letter, option) in asked.choices { choice(letter, option) }
    if asked.room > 0 { block(spacing: 0pt, height: asked.room * line-height) }
    for spot in asked.blanks { blank(spot) }
    if asked.grid != none { drawing(asked.grid) }
    prose(asked.working)
    if asked.answer != "" { block(small[Answer: #text(fill: black, size: 9.5pt, raw(asked.answer))]) }
  }, margin))
}

#for handout in job.handouts {
  let footer = small[
    Problem #raw(handout.problem), variant #raw(handout.variant), fingerprint #raw(handout.fingerprint) #h(1fr)
    #if handout.is_key [Key, page] else [Page] #context counter(page).display()
  ]
  page(paper: job.paper, margin: (x: 18mm, top: 18mm, bottom: 20mm), footer: footer, {
    counter(page).update(1)
    heading(level: 1, handout.title)
    block(above: 1.2em, below: 1.4em, width: 100%, inset: (bottom: 7pt), stroke: (bottom: 0.7pt), {
      if handout.is_key [*Worked key* #h(1fr)] else [Name #box(width: 1fr, height: 6mm, stroke: (bottom: 0.4pt + soft)) #h(2em)]
      [Variant #handout.variant #h(1.5em) #worth(handout.points)]
    })
    prose(handout.text)
    for section in handout.sections {
      if section.title != "" { heading(level: 2, section.title) }
      if section.text != none { block(sticky: section.has_short_text, prose(section.text)) }
      if section.facts.len() > 0 {
        block(above: 1.2em, sticky: section.notes != "", breakable: section.has_long_facts, facts(section.facts))
      }
      if section.notes != "" { block(small(section.notes)) }
      if section.graph != none { graph(section.graph) }
      if section.drawings.len() > 0 {
        block(above: 1.2em, below: 1.2em, par(leading: 1.2em, section.drawings.map(drawing).join(h(1em, weak: true))))
      }
      for asked in section.questions { question(asked) }
      v(0.6em)
      prose(section.explanation)
    }
    prose(handout.explanation)
  })
}
