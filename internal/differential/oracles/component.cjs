// Goes ahead of tree.cjs, and lets it read a component. The framework's own compiler
// finds the scripts, and the names that the template assigns to.

function parseComponent(path, text) {
  let found
  try {
    found = path.endsWith('.vue') ? readVue(text) : readSvelte(text)
  } catch {
    return null
  }
  let code = text.replace(/[^\n]/g, ' ')
  for (const { start, end } of found.scripts) {
    if (!parse('alone.ts', text.slice(start, end))) return null
    code = code.slice(0, start) + text.slice(start, end) + '\n;' + code.slice(end + 2)
  }
  const root = parse('component.ts', code + '\nexport {}') // a module, where await is a keyword
  if (!root) return null
  const writes = found.assigned.map((name) => ({ kind: 'assigned in the template', start: -1, writes: [name] }))
  root.kind += JSON.stringify(found.scripts.map((script) => script.attributes).sort())
  root.children.push({ kind: 'template', list: true, children: writes })
  return root
}

function eachNode(node, visit) {
  if (typeof node !== 'object' || node === null) return
  if (typeof node.type === 'string') visit(node)
  for (const child of Object.values(node)) eachNode(child, visit)
}

// Compiled by itself, a template has "_ctx." before each name that it does not bind.
function readVue(text) {
  const { parse, compileTemplate, babelParse } = require('vue/compiler-sfc')
  const { descriptor, errors } = parse(text)
  const { code, errors: more } = compileTemplate({ id: 'a', filename: 'a.vue', source: descriptor.template?.content ?? '', compilerOptions: { isTS: true } })
  if (errors.length + more.length > 0 || descriptor.template?.lang) throw new Error('not valid')
  const assigned = []
  eachNode(babelParse(code, { sourceType: 'module', plugins: ['typescript'] }).program, (node) => {
    let target = node.type === 'AssignmentExpression' ? node.left : node.type === 'UpdateExpression' ? node.argument : null
    while (target?.object?.object) target = target.object
    if (target?.object?.name === '_ctx') assigned.push(target.property.name)
  })
  const blocks = [descriptor.script, descriptor.scriptSetup].filter(Boolean)
  const scripts = blocks.map((b) => ({ start: b.loc.start.offset, end: b.loc.end.offset, attributes: Object.entries(b.attrs).sort() }))
  return { scripts, assigned }
}

// Svelte's scopes are not exported, so this counts only the names that nothing in the template may declare.
function readSvelte(text) {
  const ast = require('svelte/compiler').parse(text, { modern: true })
  const assigned = []
  const names = (...patterns) => {
    const found = []
    eachNode(patterns, (node) => node.name && found.push(node.name))
    return found
  }
  const walk = (node, hidden) => {
    if (typeof node !== 'object' || node === null) return
    let target = { AssignmentExpression: node.left, UpdateExpression: node.argument, BindDirective: node.expression }[node.type]
    while (target?.object) target = target.object
    if (target?.name && !hidden.includes(target.name)) assigned.push(target.name)
    const declared = [node.nodes, node.body].filter(Array.isArray).flat().flatMap((n) => (n.declaration ?? n).declarations ?? [])
    const lets = (node.attributes ?? []).filter((a) => a.type === 'LetDirective')
    const inner = {
      body: names(node.context, node.params, node.parameters, declared.map((d) => d.id)),
      nodes: names(declared.map((d) => d.id)),
      then: names(node.value),
      catch: names(node.error),
      fragment: names(lets),
    }
    for (const [key, child] of Object.entries(node)) walk(child, hidden.concat(Object.hasOwn(inner, key) ? inner[key] : []))
  }
  walk(ast.fragment, [])
  const attributes = (script) => script.attributes.map((a) => [a.name, a.value[0]?.data]).sort()
  const scripts = [ast.module, ast.instance].filter(Boolean).map((s) => ({ start: s.content.start, end: s.content.end, attributes: attributes(s) }))
  return { scripts, assigned }
}

