// Finds JavaScript that the oldest browsers lack. TypeScript tells what each name refers to.
import ts from "typescript";
import { complaint, lacking, mdn } from "./compat.mjs";

const { builtins, classes, regular_expressions: patterns, statements } = mdn.javascript;
const own = (object, key) => (object && Object.hasOwn(object, key) ? object[key] : undefined);
const globalNamed = (name) => own(builtins, name) ?? own(mdn.api, name) ?? own(builtins.Intl, name) ?? own(mdn.api.Window, name);
const memberOf = (owner, name) => own(owner, name) ?? own(owner, `${name.replace(/^on/, "")}_event`);
const staticOf = (owner, name) => own(owner, `${name}_static`) ?? memberOf(owner, name);

const OWNERS = [...Object.values(builtins), ...Object.values(mdn.api)];
// Where the receiver's type is unknown, a method is too new if it is so on everything that has one of that name.
function anyMethod(name) {
  const found = OWNERS.map((owner) => own(owner, name)).filter(Boolean);
  const isCommon = found.some((feature) => !lacking(feature).length);
  return isCommon ? undefined : found.find(({ __compat }) => __compat?.status?.experimental === false && !__compat.status.deprecated);
}

function syntaxOf(node) {
  if (ts.isClassStaticBlockDeclaration(node)) return classes.static.initialization_blocks;
  if (ts.isImportAttributes(node)) return statements.import.import_attributes;
  if (ts.isVariableDeclarationList(node) && node.flags & ts.NodeFlags.Using) return statements.using;
  if (!ts.isRegularExpressionLiteral(node)) return undefined;
  if (/\(\?<[=!]/.test(node.text)) return patterns.lookbehind_assertion;
  return /\/\w*v\w*$/.test(node.text) ? builtins.RegExp.unicodeSets : undefined;
}

function programOf(files) {
  const options = { allowJs: true, target: ts.ScriptTarget.ESNext, module: ts.ModuleKind.ESNext, types: [] };
  const host = ts.createCompilerHost(options, true);
  const { readFile } = host;
  host.readFile = (path) => files.get(path) ?? readFile(path);
  const libraries = ["esnext", "dom", "dom.iterable"].map((name) => `lib.${name}.d.ts`);
  return ts.createProgram([...files.keys()], { ...options, lib: libraries }, host);
}

function walk(node, visit) {
  visit(node);
  node.forEachChild((child) => walk(child, visit));
}

/** `files` are texts by path. A use that is tested for, as in `navigator.share?.()`, is allowed. */
export function tooNewScript(files) {
  const program = programOf(files);
  const checker = program.getTypeChecker();
  const isOurs = (node) => checker.getSymbolAtLocation(node)?.declarations?.some((found) => files.has(found.getSourceFile().fileName));
  const ourNames = new Set();
  for (const path of files.keys()) {
    walk(program.getSourceFile(path), (node) => ts.isPropertyAccessExpression(node) || ourNames.add(node.name?.text));
  }

  function member({ expression, name, parent }) {
    if (isOurs(name)) return undefined;
    const named = ts.isIdentifier(expression) && !isOurs(expression) && staticOf(globalNamed(expression.text), name.text);
    if (named) return named;
    const type = checker.getApparentType(checker.getTypeAtLocation(expression).getNonNullableType());
    const declared = checker.getSymbolAtLocation(name)?.declarations?.[0]?.parent.name?.text;
    const owners = [type.symbol?.name, declared?.replace(/^IteratorObject$/, "Iterator"), "HTMLElement", "Element"];
    const typed = declared && owners.map((owner) => memberOf(globalNamed(owner), name.text)).find(Boolean);
    return typed || (parent.expression?.name === name && !ourNames.has(name.text) ? anyMethod(name.text) : undefined);
  }

  function featureOf(node) {
    if (node.parent?.questionDotToken && node.parent.expression === node) return undefined;
    if (ts.isPropertyAccessExpression(node)) return member(node);
    const isGlobal = ts.isIdentifier(node) && node.parent.expression === node && !ts.isTypeOfExpression(node.parent) && !isOurs(node);
    return isGlobal ? globalNamed(node.text) : syntaxOf(node);
  }

  const found = [];
  for (const path of files.keys()) {
    const file = program.getSourceFile(path);
    walk(file, (node) => {
      const feature = featureOf(node);
      if (feature) found.push(...complaint(path, file.getLineAndCharacterOfPosition(node.getStart()).line + 1, node.getText().slice(-60), feature));
    });
  }
  return found;
}
