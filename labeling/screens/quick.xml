<View className="tt-sheet">
  <Style/>
  <View className="tt-hidden">
    <View className="tt-subject"><Text name="subject" value="$subject"/></View>
    <View className="tt-suggestion"><TextArea name="suggestion" toName="subject" maxSubmissions="1"/></View>
    <TextArea name="wording" toName="subject" maxSubmissions="1"/>
  </View>
  <View className="tt-heading">
    <Header value="Tick the terms. What is not ticked is rejected." size="5"/>
    <View className="tt-note">
      <Text name="keys" value="A row's key ticks it · with Shift it goes to the detailed screen · Ctrl+Enter submits"/>
    </View>
  </View>
  <Choices name="marks" toName="subject" value="$marks" choice="multiple" required="true"
           requiredMessage="Nothing is ticked. Tick the terms, or press N if there are none."/>
</View>
