// The login's step, with the risk above the code.
show(({ step, notice, profile }, [code]) => {
  const steps = {
    scan: say("Scan this code with the Xiaohongshu app"),
    confirm: say("Confirm the login on your phone"),
    second_scan: say("The site asks for a second scan, within about a minute"),
    sms: say("Tell the assistant the code that came by SMS"),
    done: say("Logged in"),
  };
  return [
    notice && element("p.notice", translate(notice)),
    element("h1.centred", steps[step]),
    code && picture("img.code", code, say("The login code")),
    code && element("p.quiet.centred", say("If it has expired, ask the assistant for a new one.")),
    profile && element("p.centred", profile.nickname),
  ];
});
