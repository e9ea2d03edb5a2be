// Prints types as a reader wants them. The compiler's own printer would spell out each Schema, and knows no name for
// the type that a Schema decodes to.
import {
  type Checker,
  type Signature,
  type TypeParameter,
  type Symbol,
  SymbolFlags,
  type Type,
  TypeFlags,
  TypeFormatFlags,
} from "typescript/sync"

export const isOurs = (symbol: Symbol | undefined): boolean =>
  symbol?.declarations.some(({ path }) => !path.includes("/node_modules/") && !path.startsWith("bundled:")) ?? false

const isOptional = (symbol: Symbol): boolean => (symbol.flags & SymbolFlags.Optional) !== 0

const keyOf = ({ name }: Symbol): string => (/^[\w$]+$/.test(name) ? name : JSON.stringify(name))

/** Names come in the order of the alphabet, so that moving a file changes nothing. The rest follows, with `null` last. */
const byKind = (a: string, b: string): number => {
  const [first, second] = [a, b].map((member) =>
    /^[A-Z]/.test(member) ? member : /^(null|undefined)$/.test(member) ? "~~" : "~",
  )
  return Number(first! > second!) - Number(first! < second!)
}

/** `GitError<"a"> | GitError<"b">` as `GitErrors<"a" | "b">`, and `false | true` as `boolean`. */
const shortened = (members: ReadonlyArray<string>): ReadonlyArray<string> => {
  const ops = members.flatMap((member) => /^GitError<(.*)>$/.exec(member)?.[1] ?? [])
  const isBoolean = members.includes("false") && members.includes("true")
  const short = members.map((member) => {
    if (ops.length > 1 && member.startsWith("GitError<")) return `GitErrors<${ops.join(" | ")}>`
    return isBoolean && ["false", "true"].includes(member) ? "boolean" : member
  })
  return [...new Set(short)]
}

/** `named` has the types that have a public name. */
export const typePrinter = (checker: Checker, named: ReadonlyArray<readonly [name: string, type: Type]>) => {
  const names = new Map(named.map(([name, type]) => [type.id, name]))
  /** A Schema that is used within another gives a copy of its type, which is known by its text. */
  const namesByText = new Map([["JsonArray | JsonObject | string | number | boolean | null", "Json"]])
  /** The types that are being spelled out, since one may contain itself. */
  const open = new Set<number>()

  const asCompiler = (type: Type): string =>
    checker.typeToString(
      type,
      undefined,
      TypeFormatFlags.NoTruncation | TypeFormatFlags.UseAliasDefinedOutsideCurrentScope,
    )

  const print = (type: Type): string => {
    if (names.has(type.id)) return names.get(type.id)!
    if (open.has(type.id)) return (type.getAliasSymbol() ?? type.getSymbol())?.name ?? "unknown"
    open.add(type.id)
    const text = spellOut(type)
    open.delete(type.id)
    return namesByText.get(text) ?? text
  }

  const operand = (type: Type): string => print(type).replace(/^[(<][^]*/, "($&)")

  const membersOf = (type: Type): ReadonlyArray<Type> => {
    if (!type.isUnionType()) return [type]
    const origin = type.getOrigin()
    const members = (origin?.isUnionType() ? origin : type).getTypes()
    return members.flatMap((member) => (names.has(member.id) ? member : membersOf(member)))
  }

  const listed = (members: ReadonlyArray<Type>): string => shortened(members.map(operand).toSorted(byKind)).join(" | ")

  const union = (members: ReadonlyArray<Type>): string => {
    const text = listed(members)
    return namesByText.get(text) ?? text
  }

  /** The type of a field or a parameter, where `?` already says that it may be undefined. */
  const withoutUndefined = (type: Type): string => {
    const members = membersOf(type).filter(({ flags }) => (flags & TypeFlags.Undefined) === 0)
    if (members.length === 0) return "undefined"
    return members.length === 1 ? print(members[0]!) : union(members)
  }

  const field = (symbol: Symbol, modifier = ""): string => {
    const doc = symbol.getDocumentationComment(checker).replace(/\s+/g, " ")
    const type = checker.getTypeOfSymbol(symbol)
    const typed = isOptional(symbol) ? `?: ${withoutUndefined(type)}` : `: ${print(type)}`
    return `${doc && isOurs(symbol) ? `\n/** ${doc} */\n` : ""}${modifier}${keyOf(symbol)}${typed};`
  }

  const parameter = (symbol: Symbol): string => {
    const declaration = symbol.valueDeclaration?.resolve()
    const type = checker.getTypeOfSymbol(symbol)
    // A destructured parameter has no name.
    const name = symbol.name.startsWith("__") ? "input" : symbol.name
    if (declaration && "questionToken" in declaration && declaration.questionToken)
      return `${name}?: ${withoutUndefined(type)}`
    const isRest = declaration && "dotDotDotToken" in declaration && declaration.dotDotDotToken
    return `${isRest ? "..." : ""}${name}: ${print(type)}`
  }

  const typeParameter = (type: TypeParameter): string => {
    const constraint = type.getConstraint()
    return constraint ? `${print(type)} extends ${print(constraint)}` : print(type)
  }

  const callable = (signatures: ReadonlyArray<Signature>): string => {
    const texts = signatures.map((signature) => {
      const generics = signature.getTypeParameters().map(typeParameter).join(", ")
      const head = `${generics && `<${generics}>`}(${signature.getParameters().map(parameter).join(", ")})`
      return `${head}${signatures.length > 1 ? ":" : " =>"} ${print(signature.getReturnType())}`
    })
    return signatures.length > 1 ? `{ ${texts.join("; ")} }` : texts[0]!
  }

  const applied = (name: string, args: ReadonlyArray<Type>): string => {
    const texts = args.map(print)
    while (texts.length > 1 && texts.at(-1) === "never") texts.pop()
    return texts.length === 0 ? name : `${name}<${texts.join(", ")}>`
  }

  /** What a name stands for. */
  const definition = (type: Type): string => (type.isUnionType() ? listed(membersOf(type)) : spellOut(type))

  const spellOut = (type: Type): string => {
    const [alias, symbol] = [type.getAliasSymbol(), type.getSymbol()]
    if (type.isUnionType()) return alias && !isOurs(alias) ? asCompiler(type) : union(membersOf(type))
    if (type.isIntersectionType()) return type.getTypes().map(operand).join(" & ")
    if (!type.isObjectType()) return asCompiler(type)
    if (type.isTupleType()) return asCompiler(type)
    if (type.getProperty("ast") && type.getProperty("Type"))
      return `Schema<${print(checker.getTypeOfSymbol(type.getProperty("Type")!))}>`
    const isDeclared = symbol !== undefined && (symbol.flags & (SymbolFlags.Class | SymbolFlags.Interface)) !== 0
    if (isDeclared && (!isOurs(symbol) || symbol.flags & SymbolFlags.Class))
      return applied(
        symbol.name === "Utc" ? "DateTime.Utc" : symbol.name,
        type.isTypeReference()
          ? checker.getTypeArguments(type).slice(0, type.getTarget().getTypeParameters().length)
          : [],
      )
    if (type.getCallSignatures().length > 0) return callable(type.getCallSignatures())
    const indexes = type.getIndexInfos().map((info) => `[key: ${print(info.keyType)}]: ${print(info.valueType)};`)
    return `{ ${[...indexes, ...type.getProperties().map((each) => field(each))].join(" ")} }`
  }

  // The shortest first, since a longer one may contain it. A short text says more than a name.
  const texts = named.map(([name, type]) => ({ name, type, length: definition(type).length }))
  for (const { name, type, length } of texts.toSorted((a, b) => a.length - b.length))
    if (length > 80) namesByText.set(definition(type), name)

  return { print, definition, field }
}
