-- A pandoc filter: the parts of a page become calls to the functions in book.typ.

local function raw(text) return pandoc.RawInline("typst", text) end

local function wrap(opening, blocks, closing)
  return pandoc.Blocks { pandoc.RawBlock("typst", opening) } .. pandoc.Blocks(blocks)
    .. { pandoc.RawBlock("typst", closing or "]") }
end

local function label(id)
  return id == "" and "" or string.format('#label("%s")', id)
end

local function number(element)
  return element.attributes.number or element.attributes["data-number"]
end

-- Typst reads "+ x" or "1. x" as a list, and pandoc does not escape them in a cell or a link.
local function literal(inlines)
  local first = inlines[1] and inlines[1].t == "Str" and inlines[1].text or ""
  if first:match("^[-+/]$") or first:match("^=+$") or first:match("^%d+%.$") then
    inlines[1] = raw("\\" .. first)
  end
  return inlines
end

function Plain(plain) return pandoc.Plain(literal(plain.content)) end

function Span(span)
  if span.classes:includes("math") then
    local tex = pandoc.utils.stringify(span)
    return pandoc.Math(tex:sub(2, 2) == "[" and "DisplayMath" or "InlineMath", tex:sub(3, -3))
  elseif span.classes:includes("equation") then
    return { raw(string.format('#equation("%s")[', number(span))), span.content[1], raw("];") }
  end
end

function Strong(strong)
  if pandoc.utils.stringify(strong):match("^Figure %w+%.%d+%.$") then
    return pandoc.Inlines { raw("#figure-label[") } .. strong.content .. { raw("];") }
  end
end

function Header(header)
  local numbering = number(header) and string.format('(..) => "%s"', number(header)) or "none"
  local opening = string.format("#heading(level: %d, numbering: %s)[", header.level, numbering)
  local closing = "]" .. label(header.identifier)
  return pandoc.Plain(pandoc.Inlines { raw(opening) } .. literal(header.content) .. { raw(closing) })
end

function Link(link)
  link.content = literal(link.content)
  if link.target:sub(1, 1) == "#" then
    local opening = string.format('#link(label("%s"))[', link.target:sub(2))
    return pandoc.Inlines { raw(opening) } .. link.content .. { raw("];") }
  end
  return link
end

function Image(image)
  if image.src:match("^figures/") then
    local alt = pandoc.json.encode(pandoc.utils.stringify(image.caption))
    return raw(string.format('#picture("%s", %s, %s);', image.src, image.attributes.width or 700, alt))
  end
  return image.caption
end

function Figure(figure)
  local caption = wrap("][", figure.caption.long, "]" .. label(figure.identifier))
  return pandoc.Blocks { pandoc.RawBlock("typst", "#captioned[") } .. figure.content .. caption
end

function CodeBlock(block)
  local kind = block.classes:includes("code") and "code" or block.classes[1] or "printed"
  if kind ~= "code" and kind ~= "message" then kind = "printed" end
  local language = kind == "code" and block.classes[1] or "text"
  return wrap("#" .. kind .. "[", { pandoc.CodeBlock(block.text, { class = language }) })
end

function Div(div)
  if div.classes[1] == "box" then
    local title = div.content[1].t == "Div" and div.content:remove(1).content or {}
    local opening = pandoc.RawBlock("typst", string.format('#boxed("%s")[', div.classes[2]))
    return pandoc.Blocks { opening } .. title .. wrap("][", div.content)
  elseif div.classes[1] == "stills" then
    local opening = string.format("#stills(%s,", div.attributes.pixels)
    return wrap(opening, div.content, ")")
  elseif div.classes[1] == "still" then
    return wrap("([", { div.content:remove(1) }, "],") .. wrap("[", div.content, "]),")
  elseif div.classes[1] == "output" then
    return wrap("#output[", div.content)
  elseif div.classes[1] ~= "heading" then
    return div.content
  end
end

function Table(grid)
  -- Pandoc would put each table in a figure, which does not break across pages.
  grid.classes:insert("typst:no-figure")
  return wrap("#ruled[", { grid })
end
