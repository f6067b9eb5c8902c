<View className="tt-screen">
  <Style/>
  <View className="tt-form">
    <View className="tt-subject"><Text name="subject" value="$subject"/></View>
    <View className="tt-note"><Text name="facts" value="$facts"/></View>
    <View className="tt-suggestion"><TextArea name="suggestion" toName="subject" maxSubmissions="1"/></View>
    <View className="tt-hidden"><TextArea name="shown" toName="subject" maxSubmissions="1"/></View>
    <Header value="Tick every topic that this report is about" size="5"/>
    <View className="tt-note">
      <Text name="keys" value="None ticked is an answer too · Ctrl+Enter submits · Ctrl+Space skips"/>
    </View>
    <View className="tt-topics">
      <Choices name="topics" toName="subject" value="$targets" choice="multiple"/>
    </View>
  </View>
  <View className="tt-evidence"><HyperText name="evidence" value="$evidence" inline="true"/></View>
</View>
