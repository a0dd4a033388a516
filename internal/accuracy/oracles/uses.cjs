// Prints the uses of declarations across the files of a repository, as the
// TypeScript checker sees them.
//
// Usage: node uses.cjs DIR
//
// The declarations scored are the named top-level ones, and the methods of
// top-level classes and interfaces. A name uses what its symbol, or the symbol
// behind its aliases, declares. "new C()" and <C /> also use the constructor.
//
// A Vue or Svelte file is checked as the code that its own language tools make of
// it, @vue/language-core or svelte2tsx, and the component is named "default".
'use strict'
const fs = require('fs')
const path = require('path')
const ts = require('typescript')

const root = process.argv[2]
const all = ts.sys.readDirectory(root, undefined, ['**/node_modules'])
const scripts = new Set(all.filter((f) => /\.[cm]?[jt]sx?$/.test(f)))

// The code for A.vue appears as A.vue.ts, where an import of A.vue finds it.
const components = new Map()
for (const file of all.filter((f) => /\.(vue|svelte)$/.test(f))) {
  try {
    const { extension, code } = (file.endsWith('.vue') ? fromVue : fromSvelte)(file, ts.sys.readFile(file))
    components.set(file + extension + (scripts.has(file + extension) ? 'x' : ''), { file, code })
  } catch (error) {
    console.error(`not scored: ${file}: ${error.message.split('\n')[0]}`)
  }
}

function fromVue(file, text) {
  const vue = require('@vue/language-core')
  fromVue.plugin ??= vue.createVueLanguagePlugin(ts, {}, vue.getDefaultCompilerOptions(), (id) => id)
  const virtual = fromVue.plugin.createVirtualCode(file, 'vue', ts.ScriptSnapshot.fromString(text), {})
  const { extension, code } = fromVue.plugin.typescript.getServiceScript(virtual)
  return { extension, code: code.snapshot.getText(0, code.snapshot.getLength()) }
}

function fromSvelte(file, text) {
  const isTsFile = /<script[^>]*\slang=["']?(ts|typescript)\b/.test(text)
  const { code } = require('svelte2tsx').svelte2tsx(text, { filename: file, isTsFile, mode: 'ts', emitJsDoc: true })
  return { extension: isTsFile ? '.ts' : '.js', code }
}

const sources = [...scripts, ...components.keys()]
const isSource = new Set(sources)
const original = (file) => components.get(file)?.file ?? file
const relative = (file) => path.relative(root, original(file)).split(path.sep).join('/')
const installed = (name) => path.join(process.env.NODE_PATH, name)
const uses = (extension) => [...components.values()].some((c) => c.file.endsWith(extension))
const shims = uses('.svelte') ? ['svelte-shims-v4.d.ts', 'svelte-jsx-v4.d.ts'].map((f) => installed('svelte2tsx/' + f)) : []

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
for (const framework of ['vue', 'svelte']) {
  if (uses('.' + framework) && !links.has(framework)) links.set(framework, installed(framework))
}
const modules = path.join(root, 'node_modules')
function follow(file) {
  const match = file.startsWith(modules) && /^\/((?:@[^/]+\/)?[^/]+)(.*)$/.exec(file.slice(modules.length))
  return match && links.has(match[1]) ? links.get(match[1]) + match[2] : file
}
const system = {
  ...ts.sys,
  fileExists: (f) => components.has(follow(f)) || ts.sys.fileExists(follow(f)),
  readFile: (f) => components.get(follow(f))?.code ?? ts.sys.readFile(follow(f)),
  directoryExists: (d) => d.startsWith(modules) || ts.sys.directoryExists(d),
  realpath: (f) => (fs.existsSync(follow(f)) ? fs.realpathSync(follow(f)) : components.has(follow(f)) ? follow(f) : f),
}

// Each file is checked with the options of the nearest tsconfig.json, or of the
// project that this refers to and that includes the file.
const configs = new Map()
function readConfig(file) {
  if (!configs.has(file)) {
    const host = { ...system, onUnRecoverableConfigFileDiagnostic() {} }
    const extensions = ['vue', 'svelte'].map((extension) => ({ extension, isMixedContent: true, scriptKind: ts.ScriptKind.Deferred }))
    const config = ts.getParsedCommandLineOfConfigFile(file, {}, host, undefined, undefined, extensions)
    if (config && !config.options.paths) Object.assign(config.options, kitPaths(path.dirname(file)))
    configs.set(file, config)
  }
  return configs.get(file)
}

// kitPaths returns the paths that "svelte-kit sync" would write, had it been installed.
function kitPaths(dir) {
  const config = ts.sys.readFile(path.join(dir, 'svelte.config.js'))
  if (config === undefined) return {}
  const aliases = { $lib: 'src/lib' }
  const visit = (node) => {
    if (ts.isPropertyAssignment(node) && ts.isStringLiteralLike(node.initializer) && node.parent.parent.name?.text === 'alias') {
      aliases[node.name.text] = node.initializer.text
    }
    ts.forEachChild(node, visit)
  }
  visit(ts.createSourceFile('svelte.config.js', config, ts.ScriptTarget.ESNext, true))
  const paths = {}
  for (const [name, target] of Object.entries(aliases)) {
    paths[name] = [path.join(dir, target)]
    if (!name.endsWith('*')) paths[name + '/*'] ??= [path.join(dir, target, '*')]
  }
  return { paths, pathsBasePath: dir }
}

function configFor(file) {
  const found = ['tsconfig.json', 'jsconfig.json']
    .map((name) => ts.findConfigFile(path.dirname(file), ts.sys.fileExists, name))
    .find((f) => f?.startsWith(root))
  const nearest = found && readConfig(found)
  const referred = (nearest?.projectReferences ?? []).map((r) => readConfig(ts.resolveProjectReferencePath(r)))
  return [nearest, ...referred].find((c) => c?.fileNames.includes(original(file))) ?? nearest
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
    if (components.has(file)) return ts.createSourceFile(file, components.get(file).code, rest[0])
    if (isSource.has(file)) return read(file, ...rest)
    if (!parsed.has(file)) parsed.set(file, read(file, ...rest))
    return parsed.get(file)
  }
  return ts.createProgram([...files, ...shims], options, host)
}

function isRequired(value) {
  while (value && ts.isPropertyAccessExpression(value)) value = value.expression
  return value && ts.isCallExpression(value) && value.expression.getText() === 'require'
}

// nameOf returns the name under which a declaration is scored, if it is.
function nameOf(node) {
  if (!components.has(node.getSourceFile().fileName)) return declaredName(node)
  const name = ts.isExportAssignment(node) ? 'default' : (declaredName(node) ?? exposedName(node))
  if (name?.endsWith('__SvelteComponent_')) return 'default'
  return /^(__VLS_|__sveltets|\$\$)/.test(name) ? undefined : name
}

// svelte2tsx wraps a component's script in a function, which returns what it exports.
const isRender = (block) => block.parent?.name?.text === '$$render'
const isTop = (block) => ts.isSourceFile(block) || isRender(block)

function exposedName(node) {
  const holder = (ts.isPropertyAssignment(node) || ts.isPropertySignature(node)) && ts.findAncestor(node.parent, ts.isPropertyAssignment)
  const statement = holder && holder.parent.parent
  if (!statement || !ts.isReturnStatement(statement) || !isRender(statement.parent) || !/^(props|exports)$/.test(holder.name.text)) return undefined
  const name = (node.initializer ?? node.type?.exprName ?? node.name).text
  return statement.parent.parent.locals?.has(name) ? name : undefined
}

function declaredName(node) {
  if (ts.isMethodDeclaration(node) || ts.isMethodSignature(node) || ts.isConstructorDeclaration(node) || isFunctionField(node)) {
    const owner = (ts.isClassDeclaration(node.parent) || ts.isInterfaceDeclaration(node.parent)) && nameOf(node.parent)
    const name = ts.isConstructorDeclaration(node) ? 'constructor' : node.name.text
    return owner && name ? `${owner}.${name}` : undefined
  }
  if (ts.isVariableDeclaration(node) || ts.isBindingElement(node)) {
    const variable = ts.isBindingElement(node) ? ts.walkUpBindingElementsAndPatterns(node) : node
    const statement = variable.parent.parent
    const topLevel = ts.isVariableStatement(statement) && isTop(statement.parent)
    return topLevel && !isRequired(variable.initializer) ? node.name.text : undefined
  }
  const declares =
    ts.isFunctionDeclaration(node) || ts.isClassDeclaration(node) || ts.isInterfaceDeclaration(node) ||
    ts.isTypeAliasDeclaration(node) || ts.isEnumDeclaration(node) || (ts.isModuleDeclaration(node) && ts.isIdentifier(node.name))
  if (!declares || !isTop(node.parent) || node.flags & ts.NodeFlags.GlobalAugmentation) return undefined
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
    const isProp = components.has(file.fileName) && ts.isPropertyAssignment(node.parent) && node.parent.name === node // written in quotes
    const isKey = ts.isStringLiteral(node) && (isProp || ts.isElementAccessExpression(node.parent) || ts.isLiteralTypeNode(node.parent))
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
