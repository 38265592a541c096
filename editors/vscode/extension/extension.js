// Tells VS Code how to start the adapter. A manifest alone can only name a file inside the extension.
const vscode = require("vscode");

exports.activate = (context) => {
  const factory = {
    createDebugAdapterDescriptor(session) {
      const command = vscode.workspace.getConfiguration("vitro").get("command");
      return new vscode.DebugAdapterExecutable(command, ["debug", "--dap"], { cwd: session.workspaceFolder?.uri.fsPath });
    },
  };
  context.subscriptions.push(vscode.debug.registerDebugAdapterDescriptorFactory("vitro", factory));
};
