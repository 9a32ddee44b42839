package config

import "testing"

func TestLangWithoutVariables(t *testing.T) {
	chinese := func(name string) string { return map[string]string{"LANG": "zh_CN.UTF-8"}[name] }
	c, err := Load(Flags{"home": {Value: t.TempDir()}}, chinese)
	if err != nil || c.Lang.Code() != "zh" || systemLanguage() == "" && c.LangIgnoringEnv() == c.Lang {
		t.Errorf("got %q and %q, %v", c.Lang, c.LangIgnoringEnv(), err)
	}
}
