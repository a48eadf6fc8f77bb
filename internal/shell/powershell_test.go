package shell

import "testing"

func TestReadOnlyPowerShell(t *testing.T) {
	for line, reads := range map[string]bool{
		`Get-Content C:\Users\ann\a.txt -TotalCount 20`:                      true,
		`get-childitem -Recurse 'my dir' | Select-String "a (b)" ; git diff`: true,
		`rg -n 'a$' src | Select-Object -First 5`:                            true,
		`Get-Content 'a','b'`:                                                false,
		`Get-Content a | Set-Content b`:                                      false,
		`Get-Content a > b`:                                                  false,
		`Get-Content (Remove-Item a)`:                                        false,
		`Get-Content "$(Remove-Item a)"`:                                     false,
		`Get-ChildItem | Where-Object { $_.Delete() }`:                       false,
		`Get-ChildItem | ForEach-Object Delete`:                              false,
		`cat "a\"; Remove-Item b; \""`:                                       false,
		`cat 'a’; Remove-Item b; ‘'`:                                         false,
		"Get-Content a\nRemove-Item a":                                       false,
		`Get-Content a && git push`:                                          false,
		`Get-Content 'a`:                                                     false,
		`rg --pre evil x`:                                                    false,
	} {
		if err := ReadOnlyPowerShell(line); (err == nil) != reads {
			t.Errorf("%s: got %v", line, err)
		}
	}
}
