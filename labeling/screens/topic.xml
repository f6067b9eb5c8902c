<View className="tt-screen">
  <Style/>
  <View className="tt-form">
    <View className="tt-subject"><Text name="subject" value="$subject"/></View>
    <View className="tt-note"><Text name="facts" value="$facts"/></View>
    <View className="tt-typed" visibleWhen="choice-selected" whenTagName="verdict" whenChoiceValue="accept">
      <Header value="Name" size="5"/>
      <TextArea name="text" toName="subject" maxSubmissions="1" editable="true"
                placeholder="Leave empty to keep the name above"/>
      <Header value="More seed keywords" size="5"/>
      <TextArea name="more_keywords" toName="subject" maxSubmissions="1" editable="true"
                placeholder="With commas between them"/>
    </View>
    <Header value="Is this a topic?" size="5"/>
    <Choices name="verdict" toName="subject" choice="single-radio" layout="inline" required="true"
             requiredMessage="Press 1, 2 or 3. The key of a choice that is already made clears it.">
      <Choice alias="accept" value="Accept" hotkey="1"/>
      <Choice alias="reject" value="Reject" hotkey="2"/>
      <Choice alias="merge" value="Merge" hotkey="3"/>
    </Choices>
    <View className="tt-suggestion"><TextArea name="suggestion" toName="subject" maxSubmissions="1"/></View>
    <Header value="Seed keywords" size="5"/>
    <Choices name="keywords" toName="subject" value="$keywords" choice="multiple" layout="inline"/>
    <View visibleWhen="choice-selected" whenTagName="verdict" whenChoiceValue="merge">
      <Header value="Into which accepted topic?" size="5"/>
      <View className="tt-targets">
        <Choices name="target" toName="subject" value="$targets" choice="single-radio" required="true"
                 requiredMessage="Choose a topic. If it is not listed yet, accept this one under that topic's name."/>
      </View>
    </View>
    <View className="tt-note tt-keys">
      <Text name="keys" value="Tab to type, Enter when done · Ctrl+Enter submits · Ctrl+Space skips"/>
    </View>
  </View>
  <View className="tt-evidence tt-members">
    <View className="tt-note"><Text name="strays" value="Untick any report that does not belong"/></View>
    <Choices name="reports" toName="subject" value="$reports" choice="multiple"/>
    <View className="tt-hidden"><TextArea name="shown" toName="subject" maxSubmissions="1"/></View>
  </View>
</View>
