// Display filters, as Wireshark writes them. syntax.ts has the types of what these rules return.
// Each rule that cannot go on says why with `fail`, so that no message is a list of expected characters.

{{
const OPERATORS = {
  eq: '==', any_eq: '==', ne: '!=', all_ne: '!=', all_eq: '===', any_ne: '!==', lt: '<', le: '<=', gt: '>', ge: '>=',
  '~': 'matches',
}
const CLOSERS = { '(': ')', '[': ']', '{': '}' }
const ESCAPES = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v', '\\': '\\', '"': '"', "'": "'" }
}}

{
let depth = 0

function span() {
  const { start, end } = range()
  return { start, end }
}

function fail(message, where = span()) {
  options.fail(message, where)
}

function joined(kind, tests) {
  return tests.length === 1 ? tests[0] : { kind, tests }
}

function closing(open, orElse = '') {
  const start = range().end
  if (start === input.length) fail(`this ${input[open]} is never closed`, { start: open, end: open + 1 })
  fail(`expected ${orElse}${CLOSERS[input[open]]} here, to close the ${input[open]}`, { start, end: start + 1 })
}
}

Filter = _ @Or _ End
Column = _ @Operand _ (!. / .+ { fail('-e takes one name; repeat the flag for more') })

End
  = !.
  / [)}\]] { fail(`this ${text()} closes nothing`) }
  / "=" { fail('write == to compare') }
  / (Word / .) { fail('expected an operator here, such as ==, && or ||') }

Or = tests:And|1.., _ ("||" / "or" Break) _| { return joined('or', tests) }
And = tests:Test|1.., _ ("&&" / "and" Break) _| { return joined('and', tests) }

Test
  = ("!" !"=" / "not" Break) Deeper _ test:Test { depth--; return { kind: 'not', test } }
  / !(BracketedMask _ (Operator / In)) open:At "(" Deeper _ @Or _ (")" { depth-- } / "" { closing(open, '&&, || or ') })
  / Relation

Relation
  = quantifier:(@("any" / "all") Break _)? left:Operand rest:(_ @(Membership / Comparison))? {
      if (rest === null && quantifier !== null) fail(`${quantifier} needs a comparison`)
      if (rest === null) return { kind: 'presence', operand: left }
      const test = { ...rest, quantifier, left }
      return rest.isNegated ? { kind: 'not', test } : test
    }

Comparison = operator:Operator _ right:Operand { return { kind: 'comparison', operator, right } }

Operator
  = symbol:$("===" / "!==" / "==" / "!=" / "<=" / ">=" / "<" / ">" / "~" / OperatorWord Break) {
      return OPERATORS[symbol] ?? symbol
    }
OperatorWord = "contains" / "matches" / ("any_" / "all_")? ("eq" / "ne") / "lt" / "le" / "gt" / "ge"

In = negation:("not" Break _)? "in" Break { return negation !== null }

Membership
  = isNegated:In _ open:At ("{" / "" { fail('expected a set here, such as {1, 2, 5..7}') })
    _ members:Member|1.., _ "," _| _ ("}" / "" { closing(open, 'a comma or ') }) {
      return { kind: 'membership', members, isNegated }
    }

Member = low:Atom high:(_ ".." _ @Atom)? { return { low, high } }

Operand = BracketedMask / operand:Atom mask:Mask? { return mask === null ? operand : { kind: 'mask', operand, mask, ...span() } }
BracketedMask = "(" _ &Word !Keyword operand:Reference mask:Mask _ ")" { return { kind: 'mask', operand, mask, ...span() } }
Mask = _ ("&" !"&" / "bitwise_and" Break) _ @Atom

Atom
  = String
  / name:Word _ open:At "(" Deeper _ argument:Operand _ (")" / "" { closing(open) }) {
      depth--
      return { kind: 'call', name, argument, ...span() }
    }
  / !Keyword @Reference
  / !. { fail('the filter ends where a name or a value should be') }
  / (Word / .) { fail('expected a name or a value here') }

// A word is a name or an unquoted value. Only the other side of its comparison can tell which.
Reference
  = word:Path open:At ranges:("[" _ @Range|1.., _ "," _| _ "]")? ("[" _ (!. { closing(open) } / BadSubscript))? {
      return ranges === null ? word : { kind: 'slice', operand: word, ranges, ...span() }
    }
BadSubscript = [^\]]* { fail('expected an index such as [0], a slice such as [0:4], or a ["quoted name"]') }

Path = first:Steps rest:("." @Steps / "[" _ @(Integer / Key) _ "]")* {
    const steps = [first, ...rest].flat()
    if (steps.length > options.nesting) fail(`this name has more steps than the limit of ${options.nesting}`)
    return { kind: 'word', text: text(), steps, ...span() }
  }
Steps = word:Word { return word.split('.') }
Key = key:String { return key.text }

Range
  = offset:Integer? _ ":" _ length:Count? { return { offset: offset ?? 0, length, last: null } }
  / offset:Integer _ "-" _ last:Integer { return { offset, length: null, last } }
  / offset:Integer { return { offset, length: 1, last: null } }
Integer = "-"? Count { return Number(text()) }
Count = [0-9]+ { return Number(text()) }

String
  = "r"i '"' body:$('\\' . / [^"])* '"' { return { kind: 'string', text: body, bytes: Buffer.from(body), ...span() } }
  / parts:('"' @(Escape / Run / "'")* '"' / "'" @(Escape / Run / '"')* "'") {
      const bytes = Buffer.concat(parts.map((part) => Buffer.from(part)))
      return { kind: 'string', text: bytes.toString(), bytes, ...span() }
    }
  / ["'] { fail(`this ${text()} is never closed`) }
Run = $[^"'\\]+

Escape
  = "\\x" digits:$Hex|1..2| { return [parseInt(digits, 16)] }
  / units:("\\u" @$Hex|4|)+ { return String.fromCharCode(...units.map((digits) => parseInt(digits, 16))) }
  / "\\" digits:$[0-7]|1..3| { return [parseInt(digits, 8)] }
  // Any other backslash stays, for the sake of patterns such as "\d+".
  / "\\" letter:. { return ESCAPES[letter] ?? text() }
Hex = [0-9a-f]i

Word = $([a-z0-9_:+-]i (WordCharacter / "." &WordCharacter)*)
WordCharacter = [a-z0-9_:/#+-]i
Keyword = ("and" / "or" / "not" / "in" / OperatorWord) Break
Break = !(WordCharacter / ".")

Deeper = "" {
    const { start } = span()
    if (++depth > options.nesting) fail(`the filter is nested deeper than the limit of ${options.nesting}`, { start: start - 1, end: start })
  }
At = "" { return offset() }
_ = [ \t\r\n]*
