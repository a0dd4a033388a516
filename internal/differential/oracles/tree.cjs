// Prints the tree that TypeScript's parser gives for each file, with names resolved by its checker.

const readline = require('node:readline')
const ts = require('typescript')

const K = ts.SyntaxKind
const lists = new Set(['statements', 'members', 'properties', 'clauses', 'declarations'])
const flags = ts.NodeFlags.BlockScoped | ts.NodeFlags.OptionalChain | ts.NodeFlags.Namespace | ts.NodeFlags.GlobalAugmentation
const options = { noLib: true, noResolve: true, allowJs: true, types: [] }
const host = { ...ts.createCompilerHost(options), fileExists: () => false, readFile: () => undefined }

function parse(path, text) {
  const file = ts.createSourceFile(path, text, ts.ScriptTarget.Latest, true)
  if (file.parseDiagnostics.length > 0) return null
  // A checker is slow to make, and is asked only about names that some symbol has.
  const checker = ts.memoize(() => ts.createProgram([path], options, { ...host, getSourceFile: () => file }).getTypeChecker())
  const declared = new Set()
  const collect = (n) => void (symbolName(n) && declared.add(n.name.text), ts.forEachChild(n, collect))
  collect(file)

  const namesOf = (symbol) => [...new Set((symbol?.declarations ?? []).map(symbolName).filter(Boolean))]

  // The symbols that a target is, or is a part of. A member counts only if it is reached through this or a name.
  function written(n) {
    n = ts.skipOuterExpressions(n)
    const isMember = ts.isPropertyAccessExpression(n) && n.expression.kind === K.ThisKeyword
    if (ts.isIdentifier(n) || isMember) {
      if (!declared.has((isMember ? n.name : n).text)) return []
      return namesOf(ts.isShorthandPropertyAssignment(n.parent) ? checker().getShorthandAssignmentValueSymbol(n.parent) : checker().getSymbolAtLocation(n))
    }
    return ts.isAccessExpression(n) ? written(n.expression) : []
  }

  function convert(n, role) {
    // The tree shows what parentheses mean, as it does for the bar before a union of one.
    if (ts.isParenthesizedExpression(n) && !ts.isExpressionStatement(n.parent)) return convert(n.expression, role)
    if (ts.isParenthesizedTypeNode(n)) return convert(n.type, role)
    if (ts.isUnionTypeNode(n) && n.types.length === 1) return convert(n.types[0], role)
    const text = ts.isJsxText(n) ? prose(n.text) : ts.isSourceFile(n) ? '' : n.text
    const detail = [role, n.kind, n.flags & flags, text, n.operator, n.token, n.keywordToken, n.isTypeOnly, n.isTypeOf, n.isExportEquals]
    const out = { kind: detail.join(' '), start: n.getStart(file), end: n.end, name: symbolName(n), function: ts.isFunctionLike(n), children: [] }
    if (ts.isEnumMember(n) && !n.initializer) out.value = String(checker().getConstantValue(n))
    if ((ts.isIdentifier(n) || ts.isAccessExpression(n)) && ts.isAssignmentTarget(n)) out.writes = written(n)
    if (ts.isBinaryExpression(n) && ts.isAssignmentOperator(n.operatorToken.kind)) out.writes = written(n.left)
    if (ts.isVariableDeclaration(n) && ts.isIdentifier(n.name) && !out.name) out.writes = written(n.name)
    const roleOf = (child) => Object.keys(n).find((key) => n[key] === child)
    ts.forEachChild(
      n,
      (child) => void (child.kind !== K.EndOfFileToken && out.children.push(convert(child, roleOf(child)))),
      (array) => {
        const kind = roleOf(array)
        out.children.push({ kind, list: lists.has(kind), children: array.filter(matters).map((child) => convert(child, '')) })
      },
    )
    if (ts.isBlock(n)) return { ...out, list: true, children: out.children[0].children }
    return out
  }
  return convert(file, '')
}

function matters(n) {
  return !ts.isEmptyStatement(n) && !ts.isSemicolonClassElement(n) && !(ts.isJsxText(n) && prose(n.text) === '')
}

// What the compiler keeps of the text in an element.
function prose(text) {
  const lines = text.split(/\r\n|[\n\r\u2028\u2029]/)
  const trim = (line, i) => [i > 0 && 'trimStart', i < lines.length - 1 && 'trimEnd'].reduce((s, method) => (method ? s[method]() : s), line)
  return lines.map(trim).filter(Boolean).join(' ')
}

// The qualified name of the symbol that n declares, if it declares one.
function symbolName(n) {
  if (!n.name?.text || !n.parent || ts.isAmbientModule(n)) return undefined
  let holder = n.parent
  if (ts.isVariableDeclaration(n)) {
    if (!ts.isVariableStatement(holder.parent)) return undefined
    holder = holder.parent.parent
  }
  if (ts.isSourceFile(holder) || ts.isModuleBlock(holder) && ts.isAmbientModule(holder.parent) && ts.isSourceFile(holder.parent.parent))
    return ts.isImportEqualsDeclaration(n) ? undefined : n.name.text
  if (ts.isModuleBlock(holder) || ts.isTypeLiteralNode(holder) && ts.isTypeAliasDeclaration(holder.parent)) holder = holder.parent
  else if (ts.isObjectLiteralExpression(holder) && ts.isMethodDeclaration(n) && ts.isVariableDeclaration(holder.parent)) holder = holder.parent
  else if (!holder.members?.includes(n)) return undefined
  const scope = symbolName(holder)
  return scope && `${scope}.${n.name.text}`
}

readline.createInterface({ input: process.stdin }).on('line', (line) => {
  const space = line.indexOf(' ')
  const path = line.slice(space + 1)
  const read = /\.(vue|svelte)$/.test(path) ? parseComponent : parse
  console.log(JSON.stringify(read(path, Buffer.from(line.slice(0, space), 'hex').toString())))
})
