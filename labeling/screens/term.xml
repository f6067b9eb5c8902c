<View className="tt-screen">
  <Style/>
  <View className="tt-form">
    <View className="tt-subject"><Text name="subject" value="$subject"/></View>
    <View className="tt-note"><Text name="facts" value="$facts"/></View>
    <View className="tt-typed">
      <Header value="Or correct it" size="5"/>
      <TextArea name="text" toName="subject" maxSubmissions="1" editable="true"
                placeholder="The right form, accepted in its place"/>
    </View>
    <Header value="Is this a term?" size="5"/>
    <Choices name="verdict" toName="subject" choice="single-radio" layout="inline" required="true"
             requiredMessage="Press 1 or 2. The key of a choice that is already made clears it.">
      <Choice alias="accept" value="Accept" hotkey="1"/>
      <Choice alias="reject" value="Reject" hotkey="2"/>
    </Choices>
    <View className="tt-together">
      <Header value="The answer also covers" size="5"/>
      <Choices name="together" toName="subject" value="$together" choice="multiple" layout="inline"/>
    </View>
    <View className="tt-suggestion">
      <TextArea name="suggestion" toName="subject" maxSubmissions="1"/>
      <TextArea name="reasons" toName="subject" maxSubmissions="1"/>
    </View>
    <View className="tt-hidden"><TextArea name="wording" toName="subject" maxSubmissions="1"/></View>
    <View className="tt-note tt-keys">
      <Text name="keys" value="Tab to type, Enter when done · Ctrl+Enter submits · Ctrl+Space skips"/>
    </View>
  </View>
  <View className="tt-evidence"><HyperText name="evidence" value="$evidence" inline="true"/></View>
</View>
