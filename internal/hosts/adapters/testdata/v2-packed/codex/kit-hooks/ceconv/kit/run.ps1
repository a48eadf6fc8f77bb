# Written by ceconv, and the same for every plugin. It does for PowerShell what run.sh
# does for sh. A line in hooks.json loads it, with its path in $p and a handler in $hook.
$own = [IO.Path]::GetDirectoryName([IO.Path]::GetFullPath($p))
$slash = [IO.Path]::DirectorySeparatorChar
$name = if ($slash -eq '/') { 'ceconv' } else { 'ceconv.exe' }
$data = if ($env:XDG_DATA_HOME) { $env:XDG_DATA_HOME } else { "$HOME/.local/share" }

# The runtime is never taken from a part of PATH that a cloned project could fill.
$projects = @([IO.Directory]::GetCurrentDirectory())
if (![IO.Path]::IsPathRooted($f)) { $projects += [IO.Path]::GetFullPath("$own/../../..") }
$folders = @("$data/ceconv/bin") + "$env:PATH".Replace('"', '').Split([IO.Path]::PathSeparator).Where({
    $folder = "$_$slash".Replace('/', $slash)
    [IO.Path]::IsPathRooted($_) -and !$projects.Where({ $_ -ne $HOME -and $folder.StartsWith("$_$slash", 'OrdinalIgnoreCase') })
})

# The runtime gets Codex's own streams, so that PowerShell recodes nothing.
$env:CECONV_WORDS = (@($own) + $hook) -join [char]31
$os = if ($slash -ne '/') { 'windows' } elseif ($IsMacOS) { 'darwin' } else { 'linux' }
$cpu = "$([Runtime.InteropServices.RuntimeInformation]::OSArchitecture)".ToLower().Replace('x64', 'amd64')
$carried = [IO.Path]::GetFullPath("$own/../../runtime/$os-$cpu")
if ([IO.Directory]::Exists($carried)) { $folders = @($carried) + $folders }
foreach ($folder in $folders) {
    $name = $name.Replace('-hooks', '')
    if ($folder -eq $carried -and ![IO.File]::Exists("$folder/$name")) { $name = $name.Replace('ceconv', 'ceconv-hooks') }
    if (![IO.File]::Exists("$folder/$name")) { continue }
    $start = [Diagnostics.ProcessStartInfo]::new("$folder/$name", 'hook run codex 2 -')
    $start.UseShellExecute = $false
    try { $process = [Diagnostics.Process]::Start($start) } catch { continue }
    $process.WaitForExit()
    if ($process.ExitCode -eq 0) { exit 0 }
}

$problem = 'The hooks of converted plugins cannot run, because ceconv is not installed or is too old.'
$remedy = 'To install it, run `go install ./cmd/ceconv` in a clone of its repository, and have it on PATH.'
$wayOut = 'To work without the hooks, the user can set CECONV_UNGUARDED=1 before starting Codex.'
$payload = [Console]::In.ReadToEnd()

if ($hook[0] -eq 'check-runtime') {
    # The user's config and the project may each have this check. Only the first speaks.
    $state = if ($env:XDG_STATE_HOME) { $env:XDG_STATE_HOME } else { "$HOME/.local/state" }
    $null = $payload -match '"session_id":\s*"([\w-]+)"'
    $told = "$state/ceconv/sessions/told-$($Matches.1)"
    try { $null = [IO.Directory]::CreateDirectory("$told/.."); [IO.File]::Open($told, 'CreateNew').Close() }
    catch { if ([IO.File]::Exists($told)) { exit 0 } }
    $text = "$problem Until then, a call that one of them would have checked is refused. $remedy $wayOut"
    if ($env:CECONV_UNGUARDED) { $text = "$problem CECONV_UNGUARDED is set, so they guard nothing. $remedy" }
    $specific = @{ hookEventName = 'SessionStart'; additionalContext = "$text Tell the user." }
    [Console]::Out.WriteLine((ConvertTo-Json -Compress @{ systemMessage = $text; hookSpecificOutput = $specific }))
    exit 0
}

$closed = $hook -ccontains 'onFailure=block' -or
    ($hook[0] -eq 'event=PreToolUse' -and $hook -cnotcontains 'async=true' -and $hook -cnotcontains 'advisory=true')
if ($hook[0] -like 'event=*Stop') { # only once, or the turn would never end
    $closed = $closed -and $payload -match '"stop_hook_active":\s*false'
}
if ($hook[0] -eq 'agent-limits' -and $payload -match '"agent_id":' -and $payload -match '"agent_type":\s*("[^"]*")') {
    $limits = if ([IO.File]::Exists("$own/hooks.json")) { [IO.File]::ReadAllText("$own/hooks.json") } else { '' }
    $closed = $limits.Contains('"agent_type": ' + $Matches.1) -or !$limits.Contains('"limits"')
}
if (!$closed -or $env:CECONV_UNGUARDED) { exit 0 }
[Console]::Error.WriteLine("$problem This step could not be checked, so it is refused. $remedy $wayOut")
exit 2
