// Prints what Roslyn resolves each name under a directory to. Each .csproj is one
// compilation. No package is restored, so a name that depends on one is unknown.
// Arguments: the directory, then the folders of the framework's reference assemblies.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text.Json;
using System.Xml.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

var root = Path.GetFullPath(args[0]);
var framework = args.Skip(1).SelectMany(dir => Directory.GetFiles(dir, "*.dll")).Select(dll => (MetadataReference)MetadataReference.CreateFromFile(dll)).ToList();
var projects = Directory.GetFiles(root, "*.csproj", SearchOption.AllDirectories).Order().ToList();
var sources = Directory.GetFiles(root, "*.cs", SearchOption.AllDirectories).Order()
    .ToLookup(file => projects.Where(p => file.StartsWith(Path.GetDirectoryName(p) + Path.DirectorySeparatorChar)).MaxBy(p => Path.GetDirectoryName(p).Length));
var compilations = new Dictionary<string, CSharpCompilation>();
var printed = new HashSet<string>();

foreach (var compilation in projects.Select(Compile))
{
    foreach (var tree in compilation.SyntaxTrees.Where(t => t.FilePath != ""))
    {
        Print(new { file = tree.FilePath });
        var model = compilation.GetSemanticModel(tree);
        foreach (var node in tree.GetRoot().DescendantNodes()) Visit(model, node, tree.FilePath);
    }
}

void Visit(SemanticModel model, SyntaxNode node, string user)
{
    switch (node)
    {
        case MemberDeclarationSyntax member when model.GetDeclaredSymbol(member) is { } declared && Name(declared) is { } name:
            Print(new { decl = user, name });
            break;
        case SimpleNameSyntax { IsVar: false } or BaseObjectCreationExpressionSyntax or ConstructorInitializerSyntax or PrimaryConstructorBaseTypeSyntax:
            var info = model.GetSymbolInfo(node);
            // Overloads are one symbol, so candidates that agree are an answer.
            var found = info.Symbol is null ? info.CandidateSymbols.DistinctBy(s => (s.ContainingSymbol?.ToString(), s.Name, s.Locations.FirstOrDefault()?.SourceTree)).ToList() : [info.Symbol];
            if (found is [var symbol] && (info.Symbol is not null || !symbol.Locations.All(l => l.IsInMetadata)))
            {
                Use(symbol, user);
                // An attribute and a target-typed new() bind only to a constructor, yet use its type.
                if (node is not ConstructorInitializerSyntax && symbol is IMethodSymbol { MethodKind: MethodKind.Constructor }) Use(symbol.ContainingType, user);
            }
            else if (node is SimpleNameSyntax simple)
            {
                Print(new { unknown = simple.Identifier.ValueText, user });
            }
            break;
    }
}

void Use(ISymbol symbol, string user)
{
    symbol = ((symbol as IMethodSymbol)?.ReducedFrom ?? symbol).OriginalDefinition;
    if (Name(symbol) is not { } name) return;
    foreach (var decl in symbol.DeclaringSyntaxReferences.Select(r => r.SyntaxTree.FilePath).Where(file => file != user)) Print(new { decl, name, user });
}

// Name returns null for whatever is not a type, a method or a constructor with its own body.
string Name(ISymbol symbol) => symbol switch
{
    INamedTypeSymbol { ContainingType: null, CanBeReferencedByName: true } => symbol.Name,
    INamedTypeSymbol { CanBeReferencedByName: true } or IMethodSymbol { MethodKind: MethodKind.Ordinary or MethodKind.ExplicitInterfaceImplementation }
        => Name(symbol.ContainingType) + "." + symbol.Name.Split('.')[^1],
    IMethodSymbol { MethodKind: MethodKind.Constructor } when symbol.DeclaringSyntaxReferences.Any(r => r.GetSyntax() is ConstructorDeclarationSyntax)
        => Name(symbol.ContainingType) + "." + symbol.ContainingType.Name,
    _ => null,
};

CSharpCompilation Compile(string project)
{
    if (compilations.TryGetValue(project, out var done)) return done;
    var settings = Settings(project).ToList();
    var symbols = settings.Where(e => e.Name.LocalName == "DefineConstants").SelectMany(e => e.Value.Split(';')).Select(s => s.Trim()).Where(SyntaxFacts.IsValidIdentifier);
    var options = new CSharpParseOptions(LanguageVersion.Preview, preprocessorSymbols: symbols);
    var usings = Items(settings, "Using").ToList();
    if (settings.Any(e => e.Name.LocalName == "ImplicitUsings" && e.Value is "enable" or "true"))
    {
        usings.AddRange(["System", "System.Collections.Generic", "System.IO", "System.Linq", "System.Net.Http", "System.Threading", "System.Threading.Tasks"]);
    }
    var generated = usings.Select(u => $"global using {u};")
        .Concat(Items(settings, "InternalsVisibleTo").Select(a => $"[assembly: System.Runtime.CompilerServices.InternalsVisibleTo(\"{a}\")]"));
    var trees = sources[project].Select(file => CSharpSyntaxTree.ParseText(File.ReadAllText(file), options, Path.GetRelativePath(root, file).Replace('\\', '/')))
        .Append(CSharpSyntaxTree.ParseText(string.Join("\n", generated), options));
    var references = framework.Concat(Referenced(project).Distinct().Select(p => Compile(p).ToMetadataReference()));
    return compilations[project] = CSharpCompilation.Create(Path.GetFileNameWithoutExtension(project), trees, references,
        new CSharpCompilationOptions(OutputKind.DynamicallyLinkedLibrary, allowUnsafe: true));
}

IEnumerable<string> Referenced(string project) => Items(XDocument.Load(project).Descendants(), "ProjectReference")
    .Select(path => Path.GetFullPath(path.Replace('\\', '/'), Path.GetDirectoryName(project)))
    .Where(projects.Contains).SelectMany(p => Referenced(p).Append(p));

IEnumerable<XElement> Settings(string project)
{
    var files = new List<string> { project };
    for (var dir = Path.GetDirectoryName(project); dir?.StartsWith(root) == true; dir = Path.GetDirectoryName(dir)) files.Add(Path.Join(dir, "Directory.Build.props"));
    return files.Where(File.Exists).SelectMany(file => XDocument.Load(file).Descendants());
}

IEnumerable<string> Items(IEnumerable<XElement> settings, string kind) =>
    settings.Where(e => e.Name.LocalName == kind).Select(e => e.Attribute("Include")?.Value).OfType<string>();

void Print(object record)
{
    var line = JsonSerializer.Serialize(record);
    if (printed.Add(line)) Console.WriteLine(line);
}
