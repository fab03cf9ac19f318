// The design of the book. book.lua calls these functions.

#let (blue, orange, green) = (rgb("#00639c"), rgb("#a84a00"), rgb("#00704f"))
#let (faint, rule, tint) = (luma(90), luma(205), rgb("#f4f6f8"))
#let horizontalrule = line(length: 100%, stroke: 0.4pt + rule)
#let divider() = horizontalrule

// Something that cannot wrap is scaled down if it is wider than the text.
#let narrowed(body, margin: 0pt) = layout(area => {
  let (room, width) = (area.width - margin, measure(body).width)
  if width <= room { body } else {
    scale(room / width * 100%, reflow: true, box(width: width + 0.1pt, body))
  }
})

#let equation(number, body) = block(width: 100%, above: 1.1em, below: 1.1em, grid(
  columns: (1fr, auto), column-gutter: 1em, align: (center + horizon, right + horizon),
  narrowed(body), [(#number)],
))

#let figure-label(body) = text(fill: blue, weight: "bold", body)
#let in-stills = state("in-stills", false)
#let picture(path, pixels, alt) = context {
  box(image(path, width: if in-stills.get() { 100% } else { calc.min(pixels / 800, 1) * 100% }, alt: alt))
}
// The settings of a slider that the text discusses: two abreast, reaching into the margins,
// unless the figure is so wide that its labels would be too small.
#let stills(pixels, ..frames) = {
  let abreast = if pixels <= 780 and frames.pos().len() > 1 { 2 } else { 1 }
  let width = if abreast == 2 { 90mm } else { calc.min(pixels * 0.15mm, 152mm) }
  in-stills.update(true)
  block(breakable: abreast == 1 or frames.pos().len() > 4, pad(x: -16mm, align(center, grid(columns: (width,) * abreast, column-gutter: 4mm, row-gutter: 3mm,
    ..frames.pos().map(((setting, shown)) => block(breakable: false, {
      block(below: 1.5mm, text(size: 9pt, weight: "bold", setting))
      shown
    }))))))
  in-stills.update(false)
}
#let captioned(body, caption) = block(width: 100%, above: 1.3em, below: 1.5em, {
  block(width: 100%, sticky: true, align(center, body))
  block(breakable: false, above: 0.8em, inset: (x: 1.2em), text(size: 9.5pt, caption))
})

// Type shrinks a little so that the longest line fits. Only a very long line wraps.
#let listing(body, shrink: true, ..style) = block(width: 100%, above: 0.9em, below: 0.9em, ..style, {
  set par(justify: false, leading: 0.6em)
  show raw.where(block: true): it => layout(area => {
    let longest = calc.max(1, ..it.text.split("\n").map(line => line.clusters().len()))
    let size = if shrink { calc.clamp(area.width / longest / 0.605 / 1pt, 6.6, 8) } else { 8 }
    block(breakable: it.text.split("\n").len() > 8, text(size: size * 1pt, it))
  })
  body
})
#let code = listing.with(fill: tint, inset: (x: 7pt, y: 7pt), radius: 2pt)
#let printed = listing.with(stroke: (left: 1.2pt + rule), inset: (x: 7pt, y: 3pt))
#let message = printed.with(shrink: false, stroke: (left: 1.2pt + orange))

#let in-output = state("in-output", false)
#let ruled(body) = context {
  set par(justify: false)
  set text(number-width: "tabular", hyphenate: false)
  set table(stroke: none, inset: (x: 5pt, y: 3.5pt))
  set table.hline(stroke: 0.4pt)
  show table.cell.where(y: 0): strong
  let lined = block(stroke: (y: 0.7pt), body)
  if in-output.get() {
    show table.cell.where(x: 0): set align(left)
    set align(right)
    align(left, block(breakable: false, narrowed(align(left, block(align(right, lined))))))
  } else {
    // A long call may break after a bracket or a dot, and so stays in its column.
    show raw: it => { show regex("[(.\\[]|::"): mark => mark + sym.zws; it }
    set table(stroke: (_, y) => if y > 1 { (top: 0.3pt + rule) }, inset: (x: 5pt, y: 4.5pt))
    block(above: 1.2em, below: 1.2em, text(size: 0.864em, lined))
  }
}
#let output(body) = block(width: 100%, above: 0.9em, below: 0.9em, stroke: (left: 1.2pt + rule),
  inset: (left: 7pt, y: 3pt), {
    set text(size: 9pt)
    set par(justify: false, spacing: 0.8em)
    in-output.update(true)
    body
    in-output.update(false)
  })

#let boxed(kind, title, body) = layout(area => {
  let colour = (warning: orange, question: green).at(kind, default: blue)
  let whole(breakable) = block(
    width: 100%, inset: (x: 10pt, y: 9pt), breakable: breakable,
    fill: colour.lighten(94%), stroke: (left: 2pt + colour), {
      set text(size: 10pt)
      if title.fields().at("children", default: (title,)).any(part => part not in ([ ], parbreak())) {
        block(sticky: true, below: 0.8em, text(fill: colour, weight: "bold", title))
      }
      body
    })
  whole(measure(whole(true), width: area.width).height > 5cm)
})

// A sheet to keep at hand.
#let one-sheet(body) = {
  set page(margin: (x: 14mm, top: 13mm, bottom: 16mm))
  set text(size: 9.5pt)
  body
}

#let running-head() = context {
  let chapters = query(heading.where(level: 1))
  if chapters.any(chapter => chapter.location().page() == here().page()) { return }
  let chapter = chapters.filter(chapter => chapter.location().page() < here().page()).last()
  set text(size: 9pt, fill: faint)
  if chapter.numbering != none [#(chapter.numbering)()#h(0.8em)]
  smallcaps(chapter.body)
}

#let book(body) = {
  let (title, instructor, seed) = sys.inputs
  set document(title: title, author: if instructor == "" { () } else { instructor }, date: none)
  set page(paper: "a4", margin: (x: 29mm, top: 28mm, bottom: 27mm))
  set text(font: ("Libertinus Serif", "DejaVu Sans"), size: 11pt, lang: "en")
  set par(justify: true, leading: 0.62em, spacing: 1.1em)
  set smartquote(enabled: false)
  set list(indent: 0.8em)
  set enum(indent: 0.8em)
  show terms.item: it => block(breakable: false, {
    block(below: 0.65em, strong(it.term))
    pad(left: 1.4em, it.description)
  })
  show raw: set text(font: "DejaVu Sans Mono")
  show math.equation.where(block: false): box
  show link: set text(fill: blue)

  show heading: set par(justify: false)
  show heading: set text(hyphenate: false)
  show heading: it => block(above: if it.level == 2 { 1.9em } else { 1.3em }, below: 0.8em, sticky: true, {
    set text(size: if it.level == 2 { 14pt } else { 11pt })
    if it.numbering != none { text(fill: blue, (it.numbering)()) + h(0.7em) }
    it.body
  })
  show heading.where(level: 1): it => pagebreak(weak: true) + block(below: 2em, inset: (top: page.margin.top - 10mm), {
    if it.numbering != none {
      let number = (it.numbering)()
      let kind = if number.contains(regex("\d")) [Chapter] else [Appendix]
      text(size: 11pt, fill: blue, tracking: 0.12em, upper[#kind #number])
    }
    block(above: 14pt, below: 14pt, text(size: 26pt, weight: "regular", it.body))
    line(length: 100%, stroke: 0.8pt + blue)
  })

  page(fill: rgb("#0b4f7a"), {
    set text(fill: white, hyphenate: false)
    set par(justify: false)
    v(1fr)
    text(size: 42pt, title)
    line(length: 100%, stroke: 2pt + rgb("#e69f00"))
    text(size: 18pt, instructor)
    v(1fr)
    // Five folds, each held out in turn.
    grid(columns: (1fr,) * 5, gutter: 5pt, ..range(25).map(cell => rect(
      width: 100%, height: 8mm, radius: 2pt,
      fill: if calc.rem(cell, 6) == 0 { rgb("#e69f00") } else { rgb("#2a7fb5") },
    )))
    v(0.6fr)
    text(size: 12pt)[Edition #seed]
  })

  set page(numbering: "1", header: running-head())
  show outline.entry.where(level: 1): set block(above: 1.2em)
  show outline.entry.where(level: 1): set text(weight: "bold")
  show outline.entry.where(level: 1): set outline.entry(fill: none)
  show outline.entry: it => if it.level == 1 or it.element.numbering != none { it }
  outline(depth: 2, indent: 1.4em)
  body
}
