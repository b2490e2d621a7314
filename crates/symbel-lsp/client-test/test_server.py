"""Drives `symbel lsp` with a real client, which takes on the capabilities of several editors.

The client parses every answer into the types of the specification. `SYMBEL` names the program.
"""

import asyncio
import os
from pathlib import Path

import pytest
import pytest_lsp
from lsprotocol import types
from pytest_lsp import ClientServerConfig, LanguageClient, client_capabilities

SYMBEL = os.environ.get("SYMBEL", str(Path(__file__).parents[3] / "target/debug/symbel"))

MAIN = """import npc.goblin;

main() {
    var goblin = Goblin{hp: 3};
    out "😀", goblin.hp, roll(6), end;
}
"""

GOBLIN = """/// Small and green.
class Goblin {
    int hp = 10;
    void hit(int damage) { hp -= damage; }
}
"""


class Editor:
    """A client with `main.sy` open."""

    def __init__(self, client: LanguageClient, folder: Path):
        self.client = client
        self.folder = folder
        self.document = types.TextDocumentIdentifier(self.uri("main.sy"))
        self.text = MAIN
        self.version = 0

    def uri(self, name: str) -> str:
        return (self.folder / name).as_uri()

    def after(self, text: str) -> dict:
        """The parameters for the place just after `text`."""
        lines = self.text[: self.text.index(text) + len(text)].split("\n")
        column = len(lines[-1].encode("utf-16-le")) // 2
        return {"text_document": self.document, "position": types.Position(len(lines) - 1, column)}

    async def diagnostics(self) -> list[types.Diagnostic]:
        published = self.client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        await asyncio.wait_for(published, 30)
        return list(self.client.diagnostics[self.document.uri])

    async def insert(self, after: str, text: str) -> list[types.Diagnostic]:
        position = self.after(after)["position"]
        self.text = self.text.replace(after, after + text, 1)
        self.version += 1
        self.client.text_document_did_change(
            types.DidChangeTextDocumentParams(
                types.VersionedTextDocumentIdentifier(uri=self.document.uri, version=self.version),
                [types.TextDocumentContentChangePartial(types.Range(position, position), text)],
            )
        )
        return await self.diagnostics()


@pytest_lsp.fixture(
    params=["visual-studio-code", "neovim", "emacs"],
    config=ClientServerConfig(server_command=[SYMBEL, "lsp"]),
)
async def client(lsp_client: LanguageClient, request, tmp_path):
    @lsp_client.feature(types.CLIENT_REGISTER_CAPABILITY)
    def register(params):
        assert params.registrations[0].method == types.WORKSPACE_DID_CHANGE_WATCHED_FILES

    capabilities = client_capabilities(request.param)
    await lsp_client.initialize_session(
        types.InitializeParams(capabilities=capabilities, root_uri=tmp_path.as_uri())
    )
    yield
    await lsp_client.shutdown_session()


@pytest.fixture
async def editor(client, tmp_path) -> Editor:
    folder = tmp_path / "my gäme"
    (folder / "npc").mkdir(parents=True)
    (folder / "npc/goblin.sy").write_text(GOBLIN, encoding="utf-8-sig", newline="\r\n")
    (folder / "host.extern.sy").write_text("/// Throws a die.\nextern int roll(int sides);\n")
    editor = Editor(client, folder)
    item = types.TextDocumentItem(editor.document.uri, "symbel", 0, MAIN)
    client.text_document_did_open(types.DidOpenTextDocumentParams(item))
    assert await editor.diagnostics() == []
    return editor


async def test_diagnostics_follow_typing(editor):
    [error] = await editor.insert("goblin.hp", "s")
    assert error.message.startswith("`Goblin` has no member `hps`")
    assert str(error.range) == "4:21-4:24"


async def test_completion(editor):
    async def labels(text):
        params = types.CompletionParams(**editor.after(text))
        return [
            it.label for it in (await editor.client.text_document_completion_async(params)).items
        ]

    await editor.insert("end;", "\n    out #lamp, #l; goblin.")
    assert await labels("; goblin.") == ["hit", "hp"]
    assert (await labels(" rol"))[0] == "roll"
    assert await labels(", #l") == ["#lamp"]


async def test_the_story_library_is_known(editor):
    assert await editor.insert("import npc.goblin;", " import story; Room? here;") == []
    [found] = await editor.client.text_document_definition_async(
        types.DefinitionParams(**editor.after("Room"))
    )
    assert "/story" in found.uri


async def test_hover_and_signature_help(editor):
    hover = await editor.client.text_document_hover_async(
        types.HoverParams(**editor.after("= Gob"))
    )
    assert "class Goblin" in hover.contents.value
    assert "Small and green." in hover.contents.value
    found = await editor.client.text_document_signature_help_async(
        types.SignatureHelpParams(**editor.after("roll("))
    )
    assert (found.signatures[0].label, found.active_parameter) == ("int roll(int sides)", 0)


async def test_definition_references_and_rename(editor):
    client, at = editor.client, editor.after("goblin.h")
    [found] = await client.text_document_definition_async(types.DefinitionParams(**at))
    assert (found.uri, str(found.range)) == (editor.uri("npc/goblin.sy"), "2:8-2:10")
    uses = await client.text_document_references_async(
        types.ReferenceParams(context=types.ReferenceContext(include_declaration=False), **at)
    )
    assert [str(use.range) for use in uses] == ["3:24-3:26", "4:21-4:23", "3:27-3:29"]
    edit = await client.text_document_rename_async(types.RenameParams(new_name="life", **at))
    assert [len(edit.changes[editor.uri(name)]) for name in ("main.sy", "npc/goblin.sy")] == [2, 2]
    with pytest.raises(Exception, match="declared twice"):
        await client.text_document_rename_async(types.RenameParams(new_name="hit", **at))


async def test_symbols_tokens_and_formatting(editor):
    client, document = editor.client, editor.document
    outline = await client.text_document_document_symbol_async(types.DocumentSymbolParams(document))
    assert [symbol.name for symbol in outline] == ["main"]
    found = await client.workspace_symbol_async(types.WorkspaceSymbolParams("gbln"))
    assert [symbol.name for symbol in found] == ["Goblin"]
    tokens = await client.text_document_semantic_tokens_full_async(
        types.SemanticTokensParams(document)
    )
    assert list(tokens.data[:3]) == [0, 0, len("import")]
    await editor.insert("var", "   ")
    [edit] = await client.text_document_formatting_async(
        types.DocumentFormattingParams(document, types.FormattingOptions(2, False))
    )
    assert (str(edit.range), edit.new_text) == ("3:0-4:0", "    var goblin = Goblin{hp: 3};\n")
