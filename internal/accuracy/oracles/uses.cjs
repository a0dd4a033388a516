// Prints the uses of declarations across the files of a repository, as the
// TypeScript checker sees them.
//
// Usage: node uses.cjs DIR
//
// The declarations scored are the named top-level ones, and the methods of
// top-level classes and interfaces. A name uses what its symbol, or the symbol
// behind its aliases, declares. "new C()" and <C /> also use the constructor.
'use strict'
const fs = require('fs')
const path = require('path')
const ts = require('typescript')

const root = process.argv[2]
const all = ts.sys.readDirectory(root, undefined, ['**/node_modules'])
const sources = all.filter((f) => /\.[cm]?[jt]sx?$/.test(f))
const isSource = new Set(sources)
const relative = (file) => path.relative(root, file).split(path.sep).join('/')

const printed = new Set()
function print(fact) {
  const line = JSON.stringify(fact)
  if (!printed.has(line)) printed.add(line), console.log(line)
}

// Nothing is installed, so each of the repository's packages is made to appear
// in a node_modules folder at its root, as a workspace would link it.
const links = new Map()
for (const manifest of all.filter((f) => path.basename(f) === 'package.json')) {
  const { name } = ts.readConfigFile(manifest, ts.sys.readFile).config ?? {}
  if (typeof name === 'string' && !links.has(name)) links.set(name, path.dirname(manifest))
}
const modules = path.join(root, 'node_modules')
function follow(file) {
  const match = file.startsWith(modules) && /^\/((?:@[^/]+\/)?[^/]+)(.*)$/.exec(file.slice(modules.length))
  return match && links.has(match[1]) ? links.get(match[1]) + match[2] : file
}
const system = {
  ...ts.sys,
  fileExists: (f) => ts.sys.fileExists(follow(f)),
  readFile: (f) => ts.sys.readFile(follow(f)),
  directoryExists: (d) => d.startsWith(modules) || ts.sys.directoryExists(d),
  realpath: (f) => (fs.existsSync(follow(f)) ? fs.realpathSync(follow(f)) : f),
}

// Each file is checked with the options of the nearest tsconfig.json, or of the
// project that this refers to and that includes the file.
const configs = new Map()
function readConfig(file) {
  if (!configs.has(file)) {
    const host = { ...system, onUnRecoverableConfigFileDiagnostic() {} }
    configs.set(file, ts.getParsedCommandLineOfConfigFile(file, {}, host))
  }
  return configs.get(file)
}
function configFor(file) {
  const found = ['tsconfig.json', 'jsconfig.json']
    .map((name) => ts.findConfigFile(path.dirname(file), ts.sys.fileExists, name))
    .find((f) => f?.startsWith(root))
  const nearest = found && readConfig(found)
  const referred = (nearest?.projectReferences ?? []).map((r) => readConfig(ts.resolveProjectReferencePath(r)))
  return [nearest, ...referred].find((c) => c?.fileNames.includes(file)) ?? nearest
}

// A workspace may name a condition under which its packages export their source.
// Nothing is built, so that holds for every file.
const customConditions = all
  .filter((f) => /^tsconfig.*\.json$/.test(path.basename(f)))
  .flatMap((f) => readConfig(f)?.options.customConditions ?? [])

const parsed = new Map()
function createProgram(files, config) {
  const options = {
    ...config?.options,
    customConditions,
    allowJs: true,
    noEmit: true,
    target: ts.ScriptTarget.ESNext,
    module: ts.ModuleKind.Preserve,
    moduleResolution: ts.ModuleResolutionKind.Bundler,
    jsx: ts.JsxEmit.Preserve,
  }
  const host = { ...ts.createCompilerHost(options), fileExists: system.fileExists, readFile: system.readFile }
  Object.assign(host, { directoryExists: system.directoryExists, realpath: system.realpath })
  const read = host.getSourceFile
  host.getSourceFile = (file, ...rest) => {
    if (isSource.has(file)) return read(file, ...rest)
    if (!parsed.has(file)) parsed.set(file, read(file, ...rest))
    return parsed.get(file)
  }
  return ts.createProgram(files, options, host)
}

function isRequired(value) {
  while (value && ts.isPropertyAccessExpression(value)) value = value.expression
  return value && ts.isCallExpression(value) && value.expression.getText() === 'require'
}

// nameOf returns the name under which a declaration is scored, if it is.
function nameOf(node) {
  if (ts.isMethodDeclaration(node) || ts.isMethodSignature(node) || ts.isConstructorDeclaration(node) || isFunctionField(node)) {
    const owner = (ts.isClassDeclaration(node.parent) || ts.isInterfaceDeclaration(node.parent)) && nameOf(node.parent)
    const name = ts.isConstructorDeclaration(node) ? 'constructor' : node.name.text
    return owner && name ? `${owner}.${name}` : undefined
  }
  if (ts.isVariableDeclaration(node) || ts.isBindingElement(node)) {
    const variable = ts.isBindingElement(node) ? ts.walkUpBindingElementsAndPatterns(node) : node
    const statement = variable.parent.parent
    const topLevel = ts.isVariableStatement(statement) && ts.isSourceFile(statement.parent)
    return topLevel && !isRequired(variable.initializer) ? node.name.text : undefined
  }
  const declares =
    ts.isFunctionDeclaration(node) || ts.isClassDeclaration(node) || ts.isInterfaceDeclaration(node) ||
    ts.isTypeAliasDeclaration(node) || ts.isEnumDeclaration(node) || (ts.isModuleDeclaration(node) && ts.isIdentifier(node.name))
  if (!declares || !ts.isSourceFile(node.parent) || node.flags & ts.NodeFlags.GlobalAugmentation) return undefined
  return node.name?.text ?? 'default'
}

function isFunctionField(node) {
  return ts.isPropertyDeclaration(node) && node.initializer && ts.isFunctionLike(node.initializer)
}

// symbolsAt returns what a name stands for. A key also stands for the property
// that it reads from a destructured value, or fills in for the expected type.
function symbolsAt(checker, name) {
  const parent = name.parent
  const properties = (type) => (type?.isUnion() ? type.types : [type]).map((t) => t?.getProperty(name.text))
  if (ts.isBindingElement(parent) && ts.isObjectBindingPattern(parent.parent) && (parent.propertyName ?? parent.name) === name) {
    return properties(checker.getTypeAtLocation(parent.parent))
  }
  if (parent.name === name && (ts.isObjectLiteralExpression(parent.parent) || ts.isJsxAttribute(parent))) {
    return [checker.getShorthandAssignmentValueSymbol(parent), ...properties(checker.getContextualType(parent.parent))]
  }
  return [checker.getSymbolAtLocation(name)]
}

function analyse(checker, file) {
  const user = relative(file.fileName)
  print({ file: user })
  const use = (declaration) => {
    const home = declaration.getSourceFile()
    const name = home !== file && isSource.has(home.fileName) && nameOf(declaration)
    if (name) print({ decl: relative(home.fileName), name, user })
  }
  const visit = (node) => {
    const declared = nameOf(node)
    if (declared) print({ decl: user, name: declared })
    const isKey = ts.isStringLiteral(node) && (ts.isElementAccessExpression(node.parent) || ts.isLiteralTypeNode(node.parent))
    const isDeclared = node.parent.name === node && !ts.isBindingElement(node.parent) && nameOf(node.parent)
    if ((ts.isMemberName(node) || isKey) && !isDeclared) {
      const declarations = symbolsAt(checker, node)
        .map((s) => (s && s.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(s) : s))
        .flatMap((s) => s?.declarations ?? [])
      declarations.forEach(use)
      if (declarations.length === 0) print({ unknown: node.text, user })
    }
    const isSuper = ts.isCallExpression(node) && node.expression.kind === ts.SyntaxKind.SuperKeyword
    if (ts.isNewExpression(node) || isSuper || ts.isJsxOpeningLikeElement(node)) {
      const signatures = checker.getTypeAtLocation(node.expression ?? node.tagName).getConstructSignatures()
      signatures.filter((s) => s.declaration).forEach((s) => use(s.declaration))
    }
    ts.forEachChild(node, visit)
  }
  ts.forEachChild(file, visit)
}

const groups = new Map()
for (const file of sources) {
  const config = configFor(file)
  groups.set(config, [...(groups.get(config) ?? []), file])
}
for (const [config, files] of groups) {
  const program = createProgram(files, config)
  for (const file of files) {
    const source = program.getSourceFile(file)
    if (source) analyse(program.getTypeChecker(), source)
  }
}
