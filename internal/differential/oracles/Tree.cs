// Prints the tree that Roslyn gives for each file, with names resolved by its semantic model.
// A file with conditions is read twice: with none of their symbols defined, and with all.

using System;
using System.Collections.Generic;
using System.Linq;
using System.Text;
using System.Text.Json;
using System.Text.Json.Serialization;
using System.Text.RegularExpressions;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

var json = new JsonSerializerOptions { IncludeFields = true, MaxDepth = 2000, DefaultIgnoreCondition = JsonIgnoreCondition.WhenWritingDefault };
while (Console.ReadLine() is string line)
{
    var text = Encoding.UTF8.GetString(Convert.FromHexString(line[..line.IndexOf(' ')]));
    var symbols = Regex.Matches(text, @"#\s*(?:el)?if(.*)").SelectMany(m => Regex.Matches(m.Groups[1].Value, @"[A-Za-z_]\w*")).Select(m => m.Value).ToArray();
    var none = Read(text, []);
    var all = symbols.Length == 0 ? new Node { Again = true } : Read(text, symbols);
    Console.WriteLine(JsonSerializer.Serialize(none == null || all == null ? null : new Node { Kind = "builds", List = true, Children = [none, all] }, json));
}

static Node Read(string text, string[] symbols)
{
    var tree = CSharpSyntaxTree.ParseText(text, new CSharpParseOptions(LanguageVersion.Preview, preprocessorSymbols: symbols));
    if (tree.GetDiagnostics().Any(d => d.Severity == DiagnosticSeverity.Error)) return null;
    var root = new Converter(CSharpCompilation.Create("a", [tree]).GetSemanticModel(tree)).Convert(tree.GetRoot());
    return new Node { Kind = "build", Children = [root] };
}

class Node
{
    public string Kind, Name, Value;
    public int Start, End;
    public bool List, Function, Again;
    public List<string> Writes;
    public List<Node> Children;
}

class Converter(SemanticModel model)
{
    public Node Convert(SyntaxNode n)
    {
        var node = new Node { Kind = n.Kind().ToString(), Start = n.SpanStart, End = n.Span.End, Children = [], List = n is BlockSyntax or AccessorListSyntax };
        node.Function = n is BaseMethodDeclarationSyntax or BasePropertyDeclarationSyntax or AccessorDeclarationSyntax
            or AnonymousFunctionExpressionSyntax or LocalFunctionStatementSyntax;
        if (n is BaseNamespaceDeclarationSyntax) node.Kind = "namespace";
        Declare(n, node);
        node.Writes = Targets(n).SelectMany(Written).ToList();
        var members = new Node { Kind = "members", List = true, Children = [] };
        foreach (var child in n.ChildNodesAndTokens())
        {
            if (child.AsNode() is SyntaxNode inner)
                (inner is MemberDeclarationSyntax or UsingDirectiveSyntax or SwitchSectionSyntax ? members : node).Children.Add(Convert(inner));
            else if (child.Kind() is not (SyntaxKind.CommaToken or SyntaxKind.OpenBraceToken or SyntaxKind.CloseBraceToken
                or SyntaxKind.SemicolonToken or SyntaxKind.EndOfFileToken))
                node.Children.Add(new Node { Kind = child.ToString(), Start = child.SpanStart, End = child.Span.End });
        }
        node.List |= n is ParameterListSyntax { Parent: RecordDeclarationSyntax };
        if (members.Children.Count > 0) node.Children.Add(members);
        return node;
    }

    void Declare(SyntaxNode n, Node node)
    {
        if (n is ParameterSyntax { Parent: ParameterListSyntax { Parent: RecordDeclarationSyntax record } list } parameter)
        {
            node.Name = NameOf(model.GetDeclaredSymbol(record)) + "." + parameter.Identifier.ValueText;
            node.Value = list.Parameters.IndexOf(parameter).ToString();
        }
        else if (n is MemberDeclarationSyntax and not (BaseNamespaceDeclarationSyntax or GlobalStatementSyntax)
            or VariableDeclaratorSyntax { Parent.Parent: BaseFieldDeclarationSyntax })
        {
            var symbol = model.GetDeclaredSymbol(n);
            node.Name = n is ConstructorDeclarationSyntax made ? NameOf(symbol?.ContainingType) + "." + made.Identifier.ValueText : NameOf(symbol);
        }
        if (n is EnumMemberDeclarationSyntax { EqualsValue: null, Parent: EnumDeclarationSyntax holder } member)
        {
            var before = holder.Members.TakeWhile(m => m != member).Reverse().ToList();
            var steps = before.TakeWhile(m => m.EqualsValue == null).Count();
            node.Value = string.Concat(before.ElementAtOrDefault(steps)?.EqualsValue.DescendantTokens() ?? []) + "+" + steps;
        }
    }

    static string NameOf(ISymbol symbol)
    {
        if (symbol == null) return null;
        var name = symbol.Name.Split('.')[^1];
        return symbol.ContainingType == null ? name : NameOf(symbol.ContainingType) + "." + name;
    }

    static IEnumerable<ExpressionSyntax> Targets(SyntaxNode n) => n switch
    {
        AssignmentExpressionSyntax a when !a.Parent.IsKind(SyntaxKind.ObjectInitializerExpression)
            && !a.Parent.IsKind(SyntaxKind.WithInitializerExpression) => [a.Left],
        PrefixUnaryExpressionSyntax { OperatorToken.Text: "++" or "--" } u => [u.Operand],
        PostfixUnaryExpressionSyntax { OperatorToken.Text: "++" or "--" } u => [u.Operand],
        ArgumentSyntax { RefKindKeyword.Text: "ref" or "out" } a => [a.Expression],
        _ => [],
    };

    // The fields and properties that a target is, or is a part of. Those of some other object do not count.
    IEnumerable<string> Written(ExpressionSyntax target)
    {
        switch (target)
        {
            case TupleExpressionSyntax tuple: return tuple.Arguments.SelectMany(a => Written(a.Expression));
            case ParenthesizedExpressionSyntax inner: return Written(inner.Expression);
            case ElementAccessExpressionSyntax element: return Written(element.Expression);
        }
        var info = model.GetSymbolInfo(target);
        var symbol = info.Symbol ?? info.CandidateSymbols.FirstOrDefault();
        var own = target is IdentifierNameSyntax or MemberAccessExpressionSyntax { Expression: ThisExpressionSyntax } || symbol?.IsStatic == true;
        return own && symbol is IFieldSymbol or IPropertySymbol ? [NameOf(symbol)] : [];
    }
}
